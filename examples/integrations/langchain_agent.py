"""skillpick in front of LangChain tools: each request binds only the few that it needs.

agent = RoutedAgent(init_chat_model(MODEL), tools)
agent.answer("will it rain in Leeds?")
"""

from collections.abc import Sequence

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage, HumanMessage
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool

from skillpick import Router

MAX_TURNS = 10


class RoutedAgent:
    def __init__(self, model: BaseChatModel, tools: Sequence[BaseTool]) -> None:
        self.model = model
        self.tools = {tool.name: tool for tool in tools}
        self.router = Router.load([convert_to_openai_tool(tool) for tool in tools])

    def answer(self, request: str, top_k: int = 5) -> str:
        # Every LangChain chat model takes tools in OpenAI's form.
        model = self.model.bind_tools(self.router.route(request, top_k=top_k).tools("openai"))
        messages: list[BaseMessage] = [HumanMessage(request)]
        for _ in range(MAX_TURNS):
            reply = model.invoke(messages)
            if not reply.tool_calls:
                return reply.text
            results = [self.tools[self.router.skill(call["name"]).name].invoke(call) for call in reply.tool_calls]
            messages += [reply, *results]
        raise RuntimeError(f"The model was still calling tools after {MAX_TURNS} turns.")
