"""Lists today's public surface, one name a line, in families.

A release records its own with `python -m tests.release.surface FOLDER`, in a new folder under
tests/fixtures that holds the `games` and `tables` to take digests of. A line states one fact, so
that adding a name, a word or an optional parameter changes no line that exists.
"""

import ast
import asyncio
import dis
import inspect
import json
import re
import subprocess
import sys
import tempfile
from functools import cache
from importlib import import_module
from importlib.metadata import distribution
from pathlib import Path
from typing import get_args

import aiohttp
import click
from click.testing import CliRunner
from prometheus_client.parser import text_string_to_metric_families
from pydantic import ValidationError

import upcard
from upcard.broker.floor import FloorPlan
from upcard.display.settings import DisplaySettings
from upcard.game.hands import FIVE_CARD_FLOORS, FLOORS
from upcard.game.library import load_game, shipped_games
from upcard.game.results import Outcome
from upcard.game.rules import Game
from upcard.journal.records import Record
from upcard.pool.settings.file import SECTIONS as POOL_SECTIONS
from upcard.round.deviations import CATALOGUE
from upcard.round.rules import Handling, Limit
from upcard.staff.file import Member
from upcard.table.settings.file import SECTIONS as TABLE_SECTIONS
from upcard_drivers.registry import ENTRY_POINT_GROUP, driver_names, settings_model
from upcard_sim.campaigns.scenario.file import Scenario, shipped_scenarios
from upcard_sim.people.stacking import HAND_NAMES
from upcard_sim.play.site import playroom
from upcard_sim.runtime.processes import free_port
from upcard_sim.table import Table
from upcard_sim.world.mistakes import MISTAKES

IMPORTS = {
    "upcard.journal.reader": "JournalReader",
    "upcard_drivers.conformance": """DriverConformance Harness Recording ShufflerConformance
        ShufflerHarness recording require""",
    "upcard_drivers.device": "Abilities DeviceSettings Driver Report",
    "upcard_drivers.links": """Link LinkDriver LinkError LinkSettings Ports SerialSettings
        SystemPorts UsbSettings""",
    "upcard_drivers.readings": """Alarm CardDrawn CardScanned CardsRead ChipsRead CodeScanned
        DeckLoaded KeyPressed Lamps Offline Online Order PacketTaken Reading Release ShuffleFinished
        SpotChange SpotsChanged StubUnloaded Survey Surveyed Unload now_ms""",
    "upcard_drivers.registry": """DriverUnavailable ENTRY_POINT_GROUP SHIPPED driver_names
        settings_model""",
    "upcard_drivers.text_lines": "Line LineDriver LineSplitter",
    "upcard_sim.floor": "Floor RealFloor VirtualFloor real_floor virtual_floor",
    "upcard_sim.plans": "RoundPlan seat",
    "upcard_sim.virtual_time": "run_virtual",
}

# Routes are patterns, which can be respelt, so each address is asked of a running site.
ROUTES = (
    "GET /",
    "GET /healthz",
    "GET /sign/table-1",
    "GET /meter/floor",
    "GET /dealer/table-1",
    "GET /pit",
    "GET /static/common/icon.svg",
    "GET /feed/index",
    "GET /feed/sign/table-1",
    "GET /feed/meter/floor",
    "GET /feed/dealer/table-1",
    "GET /feed/pit",
    "POST /api/dealer/table-1/enter",
    "POST /api/dealer/table-1/leave",
    "POST /api/dealer/table-1/command",
    "POST /api/pit/enter",
    "POST /api/pit/leave",
    "GET /felt",
    "GET /felt-static/main.js",
    "GET /feed/felt",
    "POST /api/felt/move",
    "POST /api/felt/links",
)
NO_ROUTE = "POST /api/nowhere"

# Words that a scenario's validators know and its schema does not, with a file that uses each.
SCENARIO_WORDS = {
    "round[].expect.checks": (
        "deck order sixth-card bets hands pay-order payouts",
        lambda word: {"round": [{"expect": {"checks": {word: "verified"}}}]},
    ),
    "round[].seat1.play": ("1x 2x 3x fold", lambda word: {"round": [{"seat1": {"play": word}}]}),
    "settings": (
        "procedure timing limits awards deviations",
        lambda word: {"settings": {word: {}}, "round": [{}]},
    ),
}


def families(folder):
    """What lists each family. `folder` holds the files whose digests are taken."""
    served = cache(lambda: asyncio.run(_served()))
    return {
        "commands": commands,
        "settings": settings,
        "mqtt": mqtt,
        "routes": lambda: served()["routes"],
        "metrics": lambda: served()["metrics"],
        "digests": lambda: digests(folder),
        "plug-ins": plug_ins,
        "imports": imports,
    }


def commands():
    for name, script in _scripts().items():
        yield from _command(click.Context(script, **script.context_settings), name)
    yield from _words("upcard --game", shipped_games())
    yield from _words("upcard-sim run", shipped_scenarios())


def _scripts():
    scripts = distribution("upcard").entry_points.select(group="console_scripts")
    return {script.name: script.load() for script in scripts}


def _command(context, path):
    yield path
    command = context.command
    parameters = command.get_params(context)
    arguments = [each for each in parameters if isinstance(each, click.Argument)]
    for parameter in parameters:
        if parameter in arguments:
            names, takes_value = [f"argument {arguments.index(parameter) + 1}"], False
        else:
            names = [*parameter.opts, *parameter.secondary_opts]
            takes_value = not (parameter.is_flag or parameter.count)
        for name in names:
            yield f"{path} {name}{' VALUE' if takes_value else ''}"
            if not parameter.required:
                yield f"{path} {name} is optional"
            if parameter.multiple or parameter.nargs == -1:
                yield f"{path} {name} repeats"
            yield from _words(f"{path} {name}", getattr(parameter.type, "choices", ()))
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        inner = click.Context(command.get_command(context, name), context)
        yield from _command(inner, f"{path} {name}")


def settings():
    models = {
        **{f"table: {name}": model for name, model in TABLE_SECTIONS.items() if model},
        **{f"pool: {name}": model for name, model in POOL_SECTIONS.items()},
        **{f"driver: {name}": settings_model(name) for name in driver_names()},
        "table: limits.*": Limit,
        "table: deviations.*": Handling,
        "staff: person[]": Member,
        "display: ": DisplaySettings,
        "broker: ": FloorPlan,
        "game: ": Game,
        "scenario: ": Scenario,
    }
    for path, model in models.items():
        schema = model.model_json_schema()
        yield from _fields(schema, schema, path)
    yield from (f"table: {name}" for name in TABLE_SECTIONS)
    for code, kind in CATALOGUE.items():
        yield from _words(f"table: deviations.{code}.rulings[]", kind.rulings)
    yield from _words("game: four-card hand", FLOORS)
    yield from _words("game: five-card hand", FIVE_CARD_FLOORS)
    yield from _words("scenario: hand", HAND_NAMES)
    yield from _words("scenario: round[].mistake", MISTAKES)
    for path, (words, using) in SCENARIO_WORDS.items():
        yield from _words(f"scenario: {path}", (w for w in words.split() if _is_scenario(using(w))))


def _is_scenario(content):
    try:
        Scenario.model_validate(content)
    except ValidationError:
        return False
    return True


def mqtt():
    generate = [sys.executable, "-m", "upcard.contract.asyncapi"]
    document = json.loads(subprocess.check_output(generate))
    for operation in document["operations"].values():
        channel = _resolved(document, operation["channel"])
        topic, binding = channel["address"], operation["bindings"]["mqtt"]
        yield f"{topic} {operation['action']} qos={binding['qos']} retain={binding['retain']}"
        for message in channel["messages"].values():
            payload = _resolved(document, message)["payload"]
            yield from _fields(document, payload, f"{topic}: ", typed=True)
    yield from _words("deviation", CATALOGUE)
    yield from _words("outcome", get_args(Outcome))
    yield from _words("refusal", _refusal_codes())


def _refusal_codes():
    """No list of them exists, so they are read from where each refusal is made."""
    for path in Path(upcard.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            match node:
                case ast.Call(ast.Name(name), [*_, ast.Constant(str(code)), _]) if re.fullmatch(
                    r"(Http)?Refus(ed|al)|NotRecognised|_no", name
                ):
                    yield code


def _resolved(document, node):
    if "$ref" not in node:
        return node
    found = document
    for step in node["$ref"].split("/")[1:]:
        found = found[step]
    return found


def _fields(document, schema, path, *, typed=False):
    """Names by their path in the file or message, so that a model's class can be renamed."""
    schema = _resolved(document, schema)
    fields = schema.get("properties", {})
    if tag := fields.get("do", {}).get("const"):
        path = f"{path}({tag})"
    yield from _words(path, schema.get("enum", [schema["const"]] if "const" in schema else ()))
    if typed and "type" in schema and not path.endswith(" "):
        yield f"{path} is {schema['type']}"
    inner = [(each, path) for each in (*schema.get("anyOf", ()), *schema.get("oneOf", ()))]
    for name, field in fields.items():
        named = f"{path}{'' if path.endswith(' ') else '.'}{name}"
        inner.append((field, named))
        if not typed:
            yield named
        if name not in schema.get("required", ()):
            yield f"{named} is optional"
    for key, step in (("items", "[]"), ("additionalProperties", ".*"), ("propertyNames", " key")):
        if isinstance(schema.get(key), dict):
            inner.append((schema[key], path + step))
    for each, at in inner:
        yield from _fields(document, each, at, typed=typed)


def _words(path, words):
    return (f"{path} = {word}" for word in words)


async def _served():
    """The routes and the metrics of a running table, with its display and its felt."""
    port = free_port()
    changes = {"table": {"metrics_port": port}}
    with tempfile.TemporaryDirectory() as folder:
        async with playroom(Path(folder), settings=changes) as room, aiohttp.ClientSession() as web:
            site, routes = room.display.url, []
            for route in (*ROUTES, NO_ROUTE):
                method, address = route.split()
                async with web.request(method, site + address, headers={"Origin": site}) as answer:
                    if answer.status not in (404, 405):
                        routes.append(route)
            async with web.get(f"http://127.0.0.1:{port}/metrics", raise_for_status=True) as answer:
                metrics = list(_metrics(await answer.text()))
    return {"routes": [*routes, "GET /metrics"], "metrics": metrics}


def _metrics(page):
    for family in text_string_to_metric_families(page):
        for sample in family.samples:
            # The client library adds these, and its later versions may not.
            if not sample.name.endswith("_created"):
                yield f"{sample.name} is {family.type}"
                yield from (f"{sample.name}{{{label}}}" for label in sample.labels)


def digests(folder):
    for name in shipped_games():
        yield f"rules {name} {load_game(name).digest()}"
    for path in folder.glob("games/*.toml"):
        yield f"rules games/{path.name} {load_game(path).digest()}"
    for path in folder.glob("tables/*.toml"):
        printed = CliRunner().invoke(_scripts()["upcard"], ["digest", str(path)]).output
        found = re.search(r"settings +([0-9a-f]{64})", printed)
        assert found, printed
        yield f"settings tables/{path.name} {found[1]}"


def plug_ins():
    yield f"group {ENTRY_POINT_GROUP}"
    yield from _words("driver", driver_names())
    for entry in distribution("upcard").entry_points:
        if callable(entry.load()):
            yield f"group {entry.group} = {entry.name}"


def imports():
    for module_name, names in IMPORTS.items():
        module = import_module(module_name)
        for name in names.split():
            if hasattr(module, name):
                yield from _python(f"{module_name}.{name}", getattr(module, name))
    # The docs reach these without importing them.
    yield from _python("JournalReader.round()[]", Record)
    for name in {"play", "differences"} & set(dir(Table)):
        yield from _python(f"Floor.add_table().{name}", getattr(Table, name))


def _python(path, thing):
    yield path
    if inspect.isclass(thing):
        yield from _class(path, thing)
    elif inspect.isroutine(thing):
        yield from _parameters(path, thing)
    else:
        yield from _words(path, (each.__name__ for each in get_args(thing) if _is_ours(each)))


def _class(path, cls):
    ours = [base for base in cls.__mro__ if _is_ours(base)]
    if any(inspect.isfunction(vars(base).get("__init__")) for base in ours):
        yield from _parameters(path, cls)
    for name in {name for base in ours for name in _members(base)}:
        if re.fullmatch(r"(?!model_config)[a-z]\w*|__(enter|exit|len)__", name):
            yield f"{path}.{name}"
            if inspect.isroutine(method := getattr(cls, name, None)):
                yield from _parameters(f"{path}.{name}", method)


def _members(cls):
    yield from vars(cls)
    yield from inspect.get_annotations(cls)
    if inspect.isfunction(init := vars(cls).get("__init__")):
        yield from (op.argval for op in dis.get_instructions(init) if op.opname == "STORE_ATTR")


def _is_ours(thing):
    return inspect.isclass(thing) and thing.__module__.startswith("upcard")


def _parameters(path, function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    if inspect.iscoroutinefunction(function):
        yield f"{path} is async"
    for position, parameter in enumerate(parameters, 1):
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            yield f"{path}({parameter.kind.description})"
            continue
        yield f"{path}({parameter.name})"
        if parameter.kind is not parameter.KEYWORD_ONLY:
            yield f"{path}({parameter.name}) is argument {position}"
        if parameter.default is not parameter.empty:
            yield f"{path}({parameter.name}) is optional"


if __name__ == "__main__":
    release = Path(sys.argv[1])
    for family, listing in families(release).items():
        names = sorted(set(listing()))
        # A release's list is never rewritten.
        with (release / f"{family}.txt").open("x", encoding="utf-8") as file:
            file.writelines(f"{name}\n" for name in names)
