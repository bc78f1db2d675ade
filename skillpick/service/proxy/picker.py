"""A router over one request's list of tools."""

from skillpick.router.knowledge import Knowledge, routing_settings
from skillpick.router.router import Router
from skillpick.router.steps import RunPolicy
from skillpick.service.proxy.definitions import Definitions
from skillpick.service.proxy.tool_list import ToolList


class Picker:
    """Making one embeds the tools that this process has not seen."""

    def __init__(self, tools: ToolList, knowledge: Knowledge, definitions: Definitions) -> None:
        settings = knowledge.settings
        read = {name: definitions.of(name, entries) for name, entries in tools.functions.items()}
        catalogue, training = knowledge.taught({name: read[name].skill for name in tools.shown})
        self.router = Router(catalogue, routing_settings(settings), training, transient=True)
        if settings.multilingual:
            self.router.prepare()
        self.policy = RunPolicy(self.router, hidden=tools.functions.keys() - tools.shown)
        self.tokens = {name: definition.tokens for name, definition in read.items()}
        self.tokens_sent = sum(tokens for name, tokens in self.tokens.items() if name not in tools.added)
