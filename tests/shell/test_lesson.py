"""A whole lesson at the real prompt."""

import signal

from tfsh.tutor.course.folder import Course


def test_a_lesson_is_completed_across_a_kill(terminal):
    lesson = Course().lessons[0]
    shell = terminal(height=200)
    shell.enter("lesson 1", "Task 1 of", "lesson 1, task 1")
    for number, task in enumerate(lesson.tasks, 1):
        first, *rest = task.solution.text.splitlines()
        shell.enter(first)
        if task.id == "placeholder":
            shell.child.kill(signal.SIGKILL)
            shell = terminal("learn", height=200)
            shell.press("", f"{number - 1} of {len(lesson.tasks)}", f"Task {number} of", "earlier work is back")
        for line in rest:
            shell.enter(line)
        shell.enter("check", f"task {number} of {len(lesson.tasks)}: passed")
        shell.enter("lesson", f"Task {number + 1} of" if task is not lesson.tasks[-1] else "You have finished lesson 1")
    assert shell.leave() == 0
