"""For pydantic-ai's `Agent`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from anyio import to_thread

from skillpick.extras import MissingExtra
from skillpick.integrations.adapter import SEARCH, Adapter, Heading, signs_reasoning
from skillpick.skills.run import ChatMessage
from skillpick.skills.wire.asked import Asked

try:
    from pydantic_ai import FunctionToolset, RunContext, Tool, ToolDefinition
    from pydantic_ai.capabilities import AbstractCapability
    from pydantic_ai.messages import (
        ModelMessage,
        ModelResponse,
        RetryPromptPart,
        SystemPromptPart,
        ToolReturnPart,
        UserPromptPart,
    )
    from pydantic_ai.models import ModelRequestContext
    from pydantic_ai.native_tools import NATIVE_TOOL_TYPES
except ImportError as error:
    raise MissingExtra("pydantic-ai", "pydantic-ai", "This adapter") from error

_NATIVE = "tool_search"
"""The kind of a provider's own search."""


class ToolRouting(AbstractCapability[Any]):
    """A capability that gives the model only the tools that each step needs, and a search for the rest.

    It changes what is sent, and not the agent's toolsets, so a tool that was held back can still be called.
    """

    def __init__(self, **settings: Any) -> None:
        self._adapter = Adapter[ToolDefinition](_heading, **settings)
        search = Tool.from_schema(self._search, SEARCH, "Loads more tools.", {"type": "object"}, takes_ctx=True)
        self._toolset = FunctionToolset[Any]([search], id="skillpick")

    def get_toolset(self) -> FunctionToolset[Any]:
        return self._toolset

    async def prepare_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        return await to_thread.run_sync(self._routed, request_context, abandon_on_cancel=True)

    def _routed(self, request: ModelRequestContext) -> ModelRequestContext:
        parameters = request.model_request_parameters
        settings: dict[str, Any] = {**(request.model.settings or {}), **(request.model_settings or {})}
        instructions = "\n\n".join(part.content for part in parameters.instruction_parts or ())
        asked = Asked([ChatMessage("system", instructions), *_turns(request.messages)])
        choice = settings.get("tool_choice")
        asked.named += choice if isinstance(choice, list) else getattr(choice, "function_tools", [])
        name, is_anthropic = request.model.model_name, request.model.system == "anthropic"
        asked.is_fixed = signs_reasoning(name, *_reasoning(settings, parameters.thinking), is_anthropic=is_anthropic)
        if asked.is_fixed and _can_defer(request):
            asked.can_defer, asked.named = True, []

        tools = [tool for tool in parameters.function_tools if tool.name != SEARCH]
        search = parameters.tool_defs.get(SEARCH)
        # Another capability may have taken the search away. Then a list is cut only if the provider would refuse it.
        asked.obstacle = None if search or asked.can_defer else "whole"
        step = self._adapter.step(tools, asked, len(parameters.output_tools) + len(parameters.native_tools))
        sent = [*step.tools, *(replace(each, defer_loading=True, with_native=_NATIVE) for each in step.deferred)]
        if search and step.search:
            schema = step.search.input_schema or {}
            sent = [replace(search, description=step.search.description, parameters_json_schema=schema), *sent]
        natives = parameters.native_tools
        if step.deferred and all(each.kind != _NATIVE for each in natives):
            natives = [*natives, NATIVE_TOOL_TYPES[_NATIVE]()]
        routed = replace(parameters, function_tools=sent, native_tools=natives)
        return replace(request, model_request_parameters=routed)

    def _search(self, ctx: RunContext[Any], /, **arguments: Any) -> str:
        """pydantic-ai runs it on a thread."""
        available = ctx.available_tool_names - {SEARCH}
        tools = [tool for name, tool in ctx.tools.items() if name in available]
        instructions = next(filter(None, (getattr(each, "instructions", "") for each in reversed(ctx.messages))), "")
        asked = Asked([ChatMessage("system", instructions), *_turns(ctx.messages)])
        return self._adapter.answer(tools, self._adapter.step(tools, asked).offered, arguments)


def _heading(tool: ToolDefinition) -> Heading | None:
    """pydantic-ai itself decides whether to send its own tools, deferred ones, and those that go with a native one."""
    if tool.kind == "output" or tool.tool_kind or tool.defer_loading or tool.with_native or tool.unless_native:
        return None
    return Heading(tool.name, tool.description or "")


def _can_defer(request: ModelRequestContext) -> bool:
    """Not if the agent has a search function of its own, which would not know of the tools that are deferred here."""
    model, natives = request.model, request.model_request_parameters.native_tools
    has_own = any(each.kind == _NATIVE and getattr(each, "strategy", None) == "custom" for each in natives)
    is_supported = NATIVE_TOOL_TYPES[_NATIVE] in model.profile.get("supported_native_tools", ())
    return is_supported and model.system == "anthropic" and not has_own


def _reasoning(settings: dict[str, Any], thinking: object) -> Iterator[Any]:
    """Under the names that they have in a request."""
    yield {"reasoning": settings.get("thinking", thinking) or settings.get("openrouter_reasoning")}
    yield {"thinking": settings.get("anthropic_thinking"), "reasoning_effort": settings.get("openai_reasoning_effort")}
    yield from map(settings.get, ("bedrock_additional_model_requests_fields", "extra_body"))


def _turns(messages: Sequence[ModelMessage]) -> Iterator[ChatMessage]:
    for message in messages:
        if isinstance(message, ModelResponse):
            yield ChatMessage("assistant", message.text or "", tuple(call.tool_name for call in message.tool_calls))
            continue
        for part in message.parts:
            if isinstance(part, SystemPromptPart):
                yield ChatMessage("system", part.content)
            elif isinstance(part, UserPromptPart):
                items = [part.content] if isinstance(part.content, str) else part.content
                texts = (getattr(item, "content", item) for item in items)
                yield ChatMessage("user", "\n".join(text for text in texts if isinstance(text, str)))
            elif isinstance(part, ToolReturnPart):
                yield ChatMessage("tool", part.model_response_str())
            elif isinstance(part, RetryPromptPart):
                yield ChatMessage("tool", part.model_response())
