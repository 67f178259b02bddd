"""`python -m deeprecover_course` is the `deeprecover-nb` command."""

from deeprecover_course.classroom.cli import main

if __name__ == "__main__":
    main()
