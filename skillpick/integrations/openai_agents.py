"""For the OpenAI Agents SDK."""

import inspect
from collections.abc import AsyncIterator, Iterable
from contextlib import aclosing
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from anyio import to_thread
from cachetools import LRUCache

from skillpick.errors import SkillpickError
from skillpick.extras import MissingExtra
from skillpick.integrations.adapter import SEARCH, Adapter, Heading, Step, body_of, signs_reasoning
from skillpick.skills.messages import decoded
from skillpick.skills.wire.asked import read_responses

try:
    from agents import Agent, FunctionTool, Model, ModelProvider, ModelResponse, Tool, ToolsToFinalOutputResult
    from agents.tool_context import ToolContext
except ImportError as error:
    raise MissingExtra("openai-agents", "openai-agents", "This adapter") from error

AnyAgent = TypeVar("AnyAgent", bound=Agent[Any])

_REQUEST = inspect.signature(Model.get_response)


def route_tools(agent: AnyAgent, provider: ModelProvider | None = None, **settings: Any) -> AnyAgent:
    """Gives the agent's model only the tools that each step needs, and a search for the rest.

    It changes the agent itself, so that hand-offs to it are routed too. `provider` finds a model that is given by name.
    """
    if isinstance(agent.model, _RoutedModel):
        raise SkillpickError(f'the tools of agent "{agent.name}" are routed already. Call route_tools once.')
    # The run's own provider cannot be seen from here, and a guess could send the conversation to another company.
    if not (provider or isinstance(agent.model, Model)):
        raise SkillpickError(
            f'agent "{agent.name}" has no Model object, so say who provides its model: '
            "route_tools(agent, MultiProvider()) for the SDK's default, or give your RunConfig's model_provider."
        )
    behaviour = agent.tool_use_behavior
    ending = behaviour.get("stop_at_tool_names", []) if isinstance(behaviour, dict) else []
    model = _RoutedModel(agent.model, provider, Adapter[Tool](_heading, **settings), ending)
    # The SDK drops a named model's default settings once it has a Model, unless they are set anew.
    agent.model, agent.model_settings = model, replace(agent.model_settings)
    agent.tools = [*agent.tools, model.search]
    if behaviour == "stop_on_first_tool" or callable(behaviour):
        agent.tool_use_behavior = partial(_unless_search, behaviour)
    return agent


class _RoutedModel(Model):
    """The runner keeps all tools, so one that was held back can still be called."""

    def __init__(self, given: Any, provider: Any, adapter: Adapter[Tool], ending: list[str]) -> None:
        self._given, self._provider, self._adapter, self._ending = given, provider, adapter, ending
        self._offered = LRUCache[str, Any](10_000)
        """What the model had as it made each search, by the call's id. The SDK shows a tool no messages."""
        schema = {"type": "object", "properties": {"query": {"type": "string"}}}
        self.search = FunctionTool(SEARCH, "Loads more tools.", schema, self._search)

    @property
    def _model(self) -> Model:
        """A provider keeps a connection for each event loop, so it is asked each time."""
        return self._given if isinstance(self._given, Model) else self._provider.get_model(self._given)

    async def get_response(self, *args: Any, **kwargs: Any) -> ModelResponse:
        model = self._model
        request, step = await to_thread.run_sync(self._routed, model, args, kwargs, abandon_on_cancel=True)
        response = await model.get_response(**request)
        self._note(response.output, step)
        return response

    async def stream_response(self, *args: Any, **kwargs: Any) -> AsyncIterator[Any]:
        model = self._model
        request, step = await to_thread.run_sync(self._routed, model, args, kwargs, abandon_on_cancel=True)
        events: Any = model.stream_response(**request)
        async with aclosing(events):
            async for event in events:
                if event.type == "response.completed":
                    self._note(event.response.output, step)
                yield event

    def get_retry_advice(self, request: Any) -> Any:
        return self._model.get_retry_advice(request)

    def get_live_input_mode(self) -> Any:
        return self._model.get_live_input_mode()

    async def close(self) -> None:
        if isinstance(self._given, Model):
            await self._given.close()

    async def _cleanup_on_run_end(self, owner: object) -> None:
        await self._model._cleanup_on_run_end(owner)

    def _supports_default_prompt_cache_key(self) -> bool:
        """The runner then gives a run's requests one key, so that they meet in the prompt cache."""
        return bool(getattr(self._model, "_supports_default_prompt_cache_key", bool)())

    def _routed(self, model: Model, args: Any, kwargs: Any) -> tuple[dict[str, Any], Step[Tool]]:
        _, *arguments = _REQUEST.bind(self, *args, **kwargs).arguments.items()
        request = dict(arguments)
        settings, tools = request["model_settings"], _without_search(request["tools"])
        fields = {key: request[key] for key in ("input", "previous_response_id", "prompt")}
        fields |= {"instructions": request["system_instructions"], "conversation": request["conversation_id"]}
        asked = read_responses(body_of(fields))
        asked.named += [settings.tool_choice, *self._ending] if isinstance(settings.tool_choice, str) else self._ending
        name = getattr(model, "model", None) or self._given
        asked.is_fixed = signs_reasoning(name, vars(settings), settings.extra_args, settings.extra_body)

        can_search = len(tools) < len(request["tools"])
        asked.obstacle = asked.obstacle if can_search else "whole"
        step = self._adapter.step(tools, asked, len(request["handoffs"]))
        request["tools"] = step.tools
        if step.search and can_search:
            search = copy(self.search)
            search.description, search.params_json_schema = step.search.description, step.search.input_schema or {}
            request["tools"] = [search, *step.tools]
        return request, step

    def _note(self, output: Iterable[Any], step: Step[Tool]) -> None:
        for item in output:
            if item.type == "function_call" and item.name == SEARCH:
                self._offered[item.call_id] = step.offered

    async def _search(self, context: ToolContext[Any], arguments: str) -> str:
        tools = _without_search(await context.agent.get_all_tools(context)) if context.agent else []
        offered = self._offered.pop(context.tool_call_id, ())
        return await to_thread.run_sync(
            self._adapter.answer, tools, offered, decoded(arguments), abandon_on_cancel=True
        )


def _without_search(tools: Iterable[Tool]) -> list[Tool]:
    return [tool for tool in tools if getattr(tool, "name", None) != SEARCH]


def _heading(tool: Tool) -> Heading | None:
    """The provider searches deferred tools and namespaces itself, and a program may call a tool unannounced."""
    if not isinstance(tool, FunctionTool) or tool.defer_loading or tool.allowed_callers:
        return None
    return Heading(tool.name, tool.description) if tool.qualified_name == tool.name else None


async def _unless_search(behaviour: Any, context: Any, results: list[Any]) -> Any:
    """The result of a search never ends a run."""
    if not (real := [result for result in results if result.tool.name != SEARCH]):
        return ToolsToFinalOutputResult(is_final_output=False)
    if not callable(behaviour):
        return ToolsToFinalOutputResult(is_final_output=True, final_output=real[0].output)
    decided = behaviour(context, real)
    return await decided if inspect.isawaitable(decided) else decided
