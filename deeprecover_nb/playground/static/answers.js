// The answers. Only the headline says "holds" or "fails", so it cannot be misread.

function drawAnswer(answer, kind) {
  return div(
    `answer ${kind} ${answer.good ? "good" : "bad"}`,
    div(
      "claim",
      html("span", { class: "sign", "aria-hidden": "true" }, answer.good ? "✓" : "✗"),
      html("strong", {}, `${answer.name}${kind === "headline" ? "" : ":"} ${answer.word}`),
      " ",
      span("constants", answer.constants),
    ),
    " ",
    div("why", answer.why),
    " ",
  );
}

function drawAnswers(board) {
  const [headline, ...others] = board.answers;
  return [drawAnswer(headline, "headline"), ...others.map((one) => drawAnswer(one, "minor"))];
}
