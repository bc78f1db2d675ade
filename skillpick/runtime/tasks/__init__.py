"""Skills chained into tasks that survive a crash. docs/tasks.md is the manual."""

from skillpick.runtime.tasks.plan import Plan, read_plan
from skillpick.runtime.tasks.state import Reply, TaskResult
from skillpick.runtime.tasks.tasks import Tasks

__all__ = ["Plan", "Reply", "TaskResult", "Tasks", "read_plan"]
