"""Load `sixmax.toml`, and find its mistakes before anything connects.

No message here repeats a value from the file, since a value in the wrong place may be a key.
"""

import contextlib
import difflib
import re
import unicodedata
from collections.abc import Iterator
from importlib import resources
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, urlsplit

import msgspec
from msgspec.structs import replace

from sixmax_actors.support.textfile import MB, read_text
from sixmax_actors.support.toml import parse_toml
from sixmax_actors.support.urls import require_encrypted, split_url
from sixmax_schemas.config import (
    CONFIG_VERSION,
    DEFAULT_DATA_DIR,
    DEMO_DATA_DIR,
    VENUE_REST_URL,
    VENUE_URL,
    BotConfig,
    Config,
    Section,
)
from sixmax_schemas.errors import SixmaxError

CONFIG_FILE = "sixmax.toml"
MOST_BOTS = 50
MAX_CONFIG_BYTES = MB

_BOT_NAME = re.compile(r"\w[\w.-]{0,39}")
# Keys are long and of mixed case, so capitals alone tell a variable's name from a pasted key.
_VARIABLE = re.compile(r"[A-Z_][A-Z0-9_]{0,63}")
_SETTING = re.compile(r"[A-Za-z]+([ _-][A-Za-z0-9]{1,12}){0,5}")
_SECRET_SETTING = re.compile(r"(\w*_)?(api_?key|key|token|secret|password)|heartbeat(_url)?", re.IGNORECASE)
_POLICY_FILE = re.compile(r"(?P<file>.+\.(py|toml|json))(?P<rest>:.*)?", re.IGNORECASE)


def config_template() -> str:
    return resources.files(__package__).joinpath("template.toml").read_text(encoding="utf-8")


def load_config(
    path: Path | None,
    *,
    url: str | None = None,
    rest_url: str | None = None,
    policy: str | None = None,
    equity_workers: int | None = None,
    metrics_port: int | None = None,
    data_dir: Path | str | None = None,
) -> Config:
    """The file, or else ./sixmax.toml, or else the defaults, with the command line's options on top."""
    if path is None and Path(CONFIG_FILE).exists():
        path = Path(CONFIG_FILE)
    config = Config() if path is None else _read(path)
    if url is not None and url != config.url:
        config = replace(config, url=url, rest_url="")
    if rest_url is not None:
        config = replace(config, rest_url=rest_url)
    if policy is not None:
        config = replace(config, bots=tuple(replace(bot, policy=policy) for bot in config.bots))
    if equity_workers is not None:
        config = replace(config, equity_workers=equity_workers)
    if metrics_port is not None:
        config = replace(config, metrics=replace(config.metrics, port=metrics_port))
    if data_dir is not None:
        config = replace(config, data_dir=str(data_dir))
    return check_config(config)


def likely_data_dirs() -> Iterator[Path]:
    """For a ./sixmax.toml that does not load: where its line for `data_dir` points, then the defaults.

    Each line is read alone, and the setting's name may be the very typo.
    """
    with contextlib.suppress(SixmaxError):
        for line in read_text(Path(CONFIG_FILE), max_bytes=MAX_CONFIG_BYTES).splitlines():
            name, _, value = line.partition("=")
            if not name.lstrip().startswith("#") and difflib.get_close_matches(name.strip(), ["data_dir"]):
                with contextlib.suppress(SixmaxError):
                    yield Path(_anchored(_convert(parse_toml(f"data_dir = {value}")), Path.cwd()).data_dir)
    yield from (Path(DEFAULT_DATA_DIR), Path(DEMO_DATA_DIR))


def check_config(config: Config) -> Config:
    """The config with its REST address filled in and its paths absolute, if nothing is wrong with it."""
    config = _convert(msgspec.to_builtins(config))
    # A bot keeps one name in the store, however an editor spells the accents.
    bots = tuple(replace(bot, name=unicodedata.normalize("NFC", bot.name)) for bot in config.bots)
    config = replace(config, bots=bots)
    _check_bots(config.bots)
    _check_variable(config.heartbeat_url_env, "heartbeat_url_env")
    if config.adviser.key_env is not None:
        _check_variable(config.adviser.key_env, "adviser.key_env")
    if config.ray_address and not config.ray_token_file:
        raise SixmaxError("ray_address needs ray_token_file: Ray runs any code that it is sent")
    socket = _check_url(config.url, "url", ("wss", "ws"))
    config = replace(config, rest_url=config.rest_url or _rest_url_beside(socket))
    _check_url(config.rest_url, "rest_url", ("https", "http"))
    if config.time_scale != 1 and _is_venue(socket):
        raise SixmaxError("time_scale is for local arenas: at the venue it would break the rate limits")
    return _anchored(config, Path.cwd())


def _read(path: Path) -> Config:
    text = read_text(path, max_bytes=MAX_CONFIG_BYTES)
    try:
        table = parse_toml(text)
        version = table.get("version")
        if isinstance(version, int) and version > CONFIG_VERSION:
            raise SixmaxError(f"its version is {version}, and this sixmax reads {CONFIG_VERSION}: upgrade it")
        _check_names(table, Config, "")
        return _anchored(_convert(table), path.absolute().parent)
    except SixmaxError as error:
        raise SixmaxError(f"{path}: {error}") from None


def _convert(table: dict[str, Any]) -> Config:
    try:
        return msgspec.convert(table, Config)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$.")
        problem = problem.replace("`", "").replace(" | null", "").replace("Expected", "expected")
        hint = "; start each bot with [[bots]]" if place == "bots`" else ""
        raise SixmaxError(f"{place.rstrip('`')}: {problem}{hint}") from None


def _subsections(section: type[Section]) -> dict[str, type[Section] | None]:
    """Each setting's name, with the kind of table that it holds, if any."""
    kinds: dict[str, type[Section] | None] = {}
    for field in msgspec.structs.fields(section):
        sample = field.default[0] if field.name == "bots" else field.default
        kinds[field.name] = type(sample) if isinstance(sample, Section) else None
    return kinds


def setting_names(section: type[Section] = Config, prefix: str = "") -> Iterator[str]:
    """Every setting, as `table.name`."""
    for name, kind in _subsections(section).items():
        yield from setting_names(kind, f"{prefix}{name}.") if kind else [prefix + name]


def _check_names(table: dict[str, Any], section: type[Section], prefix: str) -> None:
    known = _subsections(section)
    for name, value in table.items():
        if name not in known:
            raise SixmaxError(_unknown_setting(name, prefix, list(known)))
        for inner in value if isinstance(value, list) else [value]:
            if (kind := known[name]) and isinstance(inner, dict):
                _check_names(inner, kind, f"{name}.")


def _unknown_setting(name: str, prefix: str, known: list[str]) -> str:
    if not _SETTING.fullmatch(name) or len(name) > 30:
        return "it holds an unknown setting that looks like a key; keys belong in environment variables"
    plain = re.sub("[ -]", "_", name.lower())
    if _SECRET_SETTING.fullmatch(plain):
        setting = "heartbeat_url_env" if plain.startswith("heartbeat") else "key_env"
        return (
            f"remove `{prefix}{name}`: secrets stay out of this file. "
            f"Put it in an environment variable, and name that variable in `{setting}`"
        )
    for setting in setting_names():
        table, _, last = setting.rpartition(".")
        if plain not in known and plain in (last, f"{table}_{last}"):
            heading = "[[bots]]" if table == "bots" else f"[{table}]"
            home = f"under {heading}" if table else "at the top, above the first [table]"
            return f"unknown setting `{prefix}{name}`: `{last}` belongs {home}"
    nearest = difflib.get_close_matches(plain, known, n=1, cutoff=0)[0]
    return f"unknown setting `{prefix}{name}`; the nearest is `{prefix}{nearest}`"


def _check_bots(bots: tuple[BotConfig, ...]) -> None:
    if not 1 <= len(bots) <= MOST_BOTS:
        raise SixmaxError(f"bots: expected 1 to {MOST_BOTS} bots, got {len(bots)}")
    for index, bot in enumerate(bots):
        if not _BOT_NAME.fullmatch(bot.name):
            raise SixmaxError(f"bots[{index}].name: use 1 to 40 letters, digits, dots, _ and -")
        _check_variable(bot.key_env, f"bots[{index}].key_env")
        for earlier, other in enumerate(bots[:index]):
            # Names become file names, which macOS compares without case.
            if other.name.casefold() == bot.name.casefold():
                raise SixmaxError(
                    f"bots[{earlier}] and bots[{index}] have one name: give each its own `name`"
                )
            if other.key_env == bot.key_env:
                raise SixmaxError(f"{other.name} and {bot.name} have one key: give each its own `key_env`")


def _check_variable(name: str, setting: str) -> None:
    if not _VARIABLE.fullmatch(name):
        raise SixmaxError(
            f"{setting} must be the name of an environment variable, in capitals and with no $. "
            "The secret itself stays out of the file"
        )


def _check_url(url: str, what: str, schemes: tuple[str, str]) -> SplitResult:
    parts = split_url(url, what)
    if parts.scheme not in schemes:
        raise SixmaxError(f"{what} must start with {schemes[0]}:// or, on loopback, {schemes[1]}://")
    if parts.username is not None or re.search(r"(token|key)=", parts.query, re.IGNORECASE):
        raise SixmaxError(f"{what} holds a secret: remove it, and put the key in its environment variable")
    require_encrypted(url, what)
    return parts


def _is_venue(socket: SplitResult) -> bool:
    return socket.hostname == urlsplit(VENUE_URL).hostname


def _rest_url_beside(socket: SplitResult) -> str:
    if _is_venue(socket):
        return VENUE_REST_URL
    return f"{socket.scheme.replace('ws', 'http')}://{socket.netloc}/api"


def _anchored(config: Config, folder: Path) -> Config:
    """With every path made absolute from the folder."""

    def absolute(path: str) -> str:
        if "\0" in path:
            raise SixmaxError("a path holds a zero character")
        try:
            return str(folder / Path(path).expanduser())
        except RuntimeError:
            raise SixmaxError("a path starts with the ~ of an unknown user") from None

    def policy(name: str) -> str:
        match = _POLICY_FILE.fullmatch(name)
        return absolute(match["file"]) + (match["rest"] or "") if match else name

    bots = tuple(
        replace(
            bot,
            policy=policy(bot.policy),
            shadow=policy(bot.shadow) if bot.shadow else None,
            model=absolute(bot.model) if bot.model else None,
        )
        for bot in config.bots
    )
    token_file = absolute(config.ray_token_file) if config.ray_token_file else None
    return replace(config, data_dir=absolute(config.data_dir), ray_token_file=token_file, bots=bots)
