"""For LangChain's `create_agent`, and for a LangGraph graph that is built by hand."""

from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from anyio import to_thread

from skillpick.extras import MissingExtra
from skillpick.integrations.adapter import SEARCH, Adapter, Heading, Step, searches_itself, signs_reasoning
from skillpick.skills.run import ChatMessage
from skillpick.skills.wire.asked import Asked

try:
    from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
    from langchain.tools import ToolRuntime
    from langchain_core.language_models import BaseChatModel, LanguageModelInput
    from langchain_core.messages import AIMessage, BaseMessage, ToolMessage, convert_to_messages
    from langchain_core.prompt_values import PromptValue
    from langchain_core.runnables import Runnable, RunnableLambda
    from langchain_core.tools import BaseTool, StructuredTool, tool
    from langchain_core.utils.function_calling import convert_to_openai_function
except ImportError as error:
    raise MissingExtra("langchain", "langchain", "This adapter") from error

_ROLES = {"human": "user", "developer": "system"}
_MARKS = frozenset({"defer_loading", "cache_control", "allowed_callers", "provider_tool_definition"})
"""A tool with one of these is the provider's own or the provider's to hold back, or it ends a cached prefix."""
_PROVIDERS_SEARCH = {"type": "tool_search_tool_bm25_20251119", "name": "tool_search_tool_bm25"}


class ToolRouting(AgentMiddleware[Any, Any]):
    """Middleware that gives the model only the tools that each step needs, and a search for the rest.

    Put it last, so that it sees the tools and the model that other middleware has chosen.
    """

    def __init__(self, **settings: Any) -> None:
        self._adapter = Adapter[Any](_heading, **settings)

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        step = self._step(request)
        return self._answered(handler(request.override(tools=_sent(step))), request, step)

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> ModelResponse[Any]:
        step = await to_thread.run_sync(self._step, request, abandon_on_cancel=True)
        response = await handler(request.override(tools=_sent(step)))
        if not any(_searches(response)):
            return response
        return await to_thread.run_sync(self._answered, response, request, step, abandon_on_cancel=True)

    def _step(self, request: ModelRequest[Any]) -> Step[Any]:
        messages = [request.system_message, *request.messages] if request.system_message else request.messages
        options = request.model_settings | {"tool_choice": request.tool_choice}
        # LangChain adds the output tools after all middleware: one for each member of a union.
        outputs = len(getattr(request.response_format, "schema_specs", [None])) if request.response_format else 0
        return self._adapter.step(request.tools, _asked(messages, request.tools, request.model, options), outputs)

    def _answered(
        self, response: ModelResponse[Any], request: ModelRequest[Any], step: Step[Any]
    ) -> ModelResponse[Any]:
        """Only here is it known which tools the step had. The agent runs no call that has its result already."""
        results = (
            ToolMessage(self._adapter.answer(request.tools, step.offered, arguments), tool_call_id=id, name=SEARCH)
            for id, arguments in _searches(response)
        )
        return replace(response, result=[*response.result, *results])


class RoutedTools:
    """`bind(model)` takes the place of `model.bind_tools(tools)`, and a `ToolNode` takes `tools`."""

    def __init__(self, tools: Iterable[Any], **settings: Any) -> None:
        self._adapter = Adapter[Any](_heading, **settings)
        self._given = [each if isinstance(each, BaseTool | dict | type) else tool(each) for each in tools]

        def search(runtime: ToolRuntime[Any, Any], query: Any = "") -> str:
            """Loads more tools."""
            state = runtime.state
            messages = state.get("messages") if isinstance(state, Mapping) else getattr(state, "messages", state)
            turns = list(map(_turn, convert_to_messages(messages))) if isinstance(messages, list) else []
            offered = self._adapter.step(self._given, Asked(turns)).offered if turns else ()
            return self._adapter.answer(self._given, offered, {"query": query})

        runnable = (each for each in self._given if isinstance(each, BaseTool))
        self.tools: list[BaseTool] = [*runnable, StructuredTool.from_function(search, name=SEARCH)]
        """Those that can be run, and the search."""

    def bind(self, model: BaseChatModel, **options: Any) -> Runnable[LanguageModelInput, AIMessage]:
        """`options` are those of `bind_tools`, such as `tool_choice`."""

        def bound(given: LanguageModelInput) -> Runnable[LanguageModelInput, AIMessage]:
            listed = given.to_messages() if isinstance(given, PromptValue) else given
            messages = convert_to_messages([listed] if isinstance(listed, str) else listed)
            step = self._adapter.step(self._given, _asked(messages, self._given, model, options))
            return model.bind_tools(_sent(step), **options)

        # A runnable that gives a runnable hands its input on to it. In async code, `bound` runs on a thread.
        return RunnableLambda(bound, name="RoutedTools")


def _heading(tool: Any) -> Heading | None:
    if isinstance(tool, BaseTool):
        is_marked = tool.extras and not _MARKS.isdisjoint(tool.extras)
        return None if is_marked else Heading(tool.name, tool.description)
    if isinstance(tool, dict) and tool.get("type", "function") == "function" and _MARKS.isdisjoint(tool):
        fields = tool.get("function") or tool
        return Heading(fields["name"], fields.get("description") or "") if "name" in fields else None
    return None


def _sent(step: Step[Any]) -> list[Any]:
    if step.deferred:
        has_search = any(isinstance(each, dict) and "tool_search" in each.get("type", "") for each in step.tools)
        return [*([] if has_search else [dict(_PROVIDERS_SEARCH)]), *step.tools, *map(_deferred, step.deferred)]
    if not (search := step.search):
        return step.tools
    # In this form every chat model converts it, and makes it strict where it must.
    return [{"name": search.name, "description": search.description, "parameters": search.input_schema}, *step.tools]


def _deferred(tool: BaseTool | dict[str, Any]) -> Any:
    if isinstance(tool, BaseTool):
        return tool.model_copy(update={"extras": {**(tool.extras or {}), "defer_loading": True}})
    fields = convert_to_openai_function(tool)
    schema = fields.pop("parameters", {"type": "object"})
    return {"description": "", **fields, "input_schema": schema, "defer_loading": True}


def _searches(response: ModelResponse[Any]) -> Iterator[tuple[str | None, Any]]:
    calls = (call for message in response.result if isinstance(message, AIMessage) for call in message.tool_calls)
    return ((call["id"], call["args"]) for call in calls if call["name"] == SEARCH)


def _asked(messages: Sequence[BaseMessage], tools: Sequence[Any], model: Any, options: dict[str, Any]) -> Asked:
    # A tool that returns directly ends the run.
    ending = [each.name for each in tools if isinstance(each, BaseTool) and each.return_direct]
    asked, choice = Asked(list(map(_turn, messages))), options.get("tool_choice")
    asked.choose("any" if choice is True else choice)
    asked.named += [choice, *ending] if isinstance(choice, str) else ending

    names = [getattr(model, key, None) for key in ("model_name", "model", "model_id", "base_model_id")]
    nested = (getattr(model, key, None) for key in ("model_kwargs", "additional_model_request_fields", "extra_body"))
    own = vars(getattr(model, "bound", model)), getattr(model, "kwargs", None)
    is_anthropic = getattr(model, "_llm_type", "") == "anthropic-chat"
    settings = *nested, *own, options, options.get("extra_body")
    asked.is_fixed = signs_reasoning(names, *settings, is_anthropic=is_anthropic)
    if asked.is_fixed and is_anthropic and searches_itself(names):
        asked.can_defer, asked.named, asked.must_call = True, ending, False
    return asked


def _turn(message: BaseMessage) -> ChatMessage:
    if isinstance(message, AIMessage):
        return ChatMessage("assistant", str(message.text), tuple(call["name"] for call in message.tool_calls))
    role = "tool" if isinstance(message, ToolMessage) else getattr(message, "role", message.type)
    return ChatMessage(_ROLES.get(role, role), str(message.text))
