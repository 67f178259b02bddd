// As much of a Jupyter widget's model as the notebook's own drawing scripts use.

export function makeModel(values, send = () => {}) {
  const events = new EventTarget();
  const emit = (name, detail) => events.dispatchEvent(new CustomEvent(name, { detail }));
  return {
    get: (name) => values[name],
    set(name, value) {
      values[name] = value;
      emit(`change:${name}`);
    },
    on: (name, listener) => events.addEventListener(name, ({ detail }) => listener(detail)),
    emit,
    send,
    save_changes() {},
  };
}
