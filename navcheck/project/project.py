"""What a command works on: the config file, overlaid with the user's choices."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from zoneinfo import ZoneInfo

from navcheck import demo as demo_site
from navcheck.demo.corpus import CORPUS
from navcheck.model.case import Entry
from navcheck.model.catalog import Catalog
from navcheck.model.errors import InputError, NavcheckError
from navcheck.model.settings import LinkGrammar, Settings
from navcheck.model.text import quote, suggest
from navcheck.products import get_product
from navcheck.products.urls import BrokenLink, origin_is_listed, origin_of
from navcheck.project.cases.load import load_cases
from navcheck.project.config.environment import REFERENCE, Environment
from navcheck.project.config.load import DEFAULT_PATH, read_config
from navcheck.project.config.protocols import with_protocol
from navcheck.project.config.schema import Config, SiteConfig, TargetConfig
from navcheck.project.config.secrets import Secrets
from navcheck.project.files.documents import read_catalog
from navcheck.scoring.answers.mapping import misspelt_keys
from navcheck.site.signed_in import SignedIn

HOW_TO_START = (
    "There is no navcheck.toml here. Try the demo with --demo, name an HTTP target with --url URL, "
    "point at a config with --config FILE, or write one with: navcheck init"
)


class Project:
    def __init__(
        self,
        *,
        config: Path | None = None,
        url: str | None = None,
        demo: bool = False,
        target: str | None = None,
        fault: Sequence[str] | None = None,
        catalog: Path | Catalog | None = None,
        function: Callable[..., object] | None = None,
        product: str | None = None,
        base_url: str | None = None,
    ) -> None:
        if demo and (url or target or function):
            raise NavcheckError("--demo is a target of its own: leave out --url and --target.")
        self.config_path = config or (DEFAULT_PATH if not demo and DEFAULT_PATH.exists() else None)
        self.config = read_config(self.config_path) if self.config_path else Config()
        self.folder = self.config_path.parent if self.config_path else Path()
        if demo:
            kept = self.config.model_fields_set - {"cases", "smoke_subset", "catalog", "site", "default_target"}
            self.config = Config(**{name: getattr(self.config, name) for name in kept - {"targets"}})
        self.secrets = Secrets()
        self.signed_in = SignedIn()
        self.environment = Environment(self.folder, self.secrets)
        self.faults = tuple(sorted({name for text in fault or () for name in text.split(",")}))
        self._url, self._demo, self._target_name, self._function = url, demo, target, function
        self._catalog_path = catalog if isinstance(catalog, Path) else None
        if isinstance(catalog, Catalog):
            self.catalog = catalog
        self._site_choices = {name: value for name, value in (("product", product), ("base_url", base_url)) if value}
        self._demo_url: str | None = None
        # Set while [site] start is running, here or in another process.
        self.site_is_up = False
        # Every secret in the file is hidden, whether or not this command uses it.
        for name in REFERENCE.findall(self.config.model_dump_json()) if self.config_path else ():
            self.environment.get(name)
        for address in filter(None, (url, base_url)):
            self.secrets.add_url(address)
        self._check_choices()

    def _check_choices(self) -> None:
        for name in filter(None, (self._target_name, self.config.default_target)):
            if name not in self.config.targets:
                known = suggest(name, self.config.targets) if self.config_path else HOW_TO_START
                raise NavcheckError(f"Unknown target {quote(name)}. {known}")
        for name in self.faults:
            if not self.is_demo:
                raise NavcheckError("--fault switches on a bug in the demo; add --demo.")
            if name not in demo_site.FAULTS:
                raise NavcheckError(f"Unknown fault {quote(name)}. {suggest(name, demo_site.FAULTS)}")

    @cached_property
    def _chosen(self) -> tuple[str, TargetConfig] | None:
        if self._demo:
            return "demo", _as_demo(TargetConfig(demo=True), self.faults)
        if self._function:
            called = getattr(self._function, "__qualname__", type(self._function).__name__)
            return called, TargetConfig(python=f"{getattr(self._function, '__module__', '')}:{called}")
        targets = {name: _as_demo(one, self.faults) if one.demo else one for name, one in self.config.targets.items()}
        name = self._target_name or self.config.default_target or (next(iter(targets)) if len(targets) == 1 else None)
        if not self._url:
            return (name, targets[name]) if name else None
        if name and targets[name].url:
            # --url changes the configured target's address. Its headers and auth are kept only if the origin is the
            # same, or if --target names it explicitly.
            trusted = self._target_name or self._origin(targets[name].url) == self._origin(self._url)
            dropped: dict[str, object] = {} if trusted else {"headers": {}, "auth": None}
            return name, targets[name].model_copy(update={"url": self._url, **dropped})
        return "url", TargetConfig(url=self._url)

    def _origin(self, url: str | None) -> str | None:
        with suppress(BrokenLink, NavcheckError):
            return origin_of(self.environment.expand(url or "", "")) or None
        return None

    def declared_target(self) -> tuple[str, TargetConfig]:
        """The target's name and its config as written, with `${NAME}` left in."""
        if self._chosen:
            if problems := self.mapping_problems(self._chosen[0]):
                raise InputError(problems)
            return self._chosen
        if not self.config_path:
            raise NavcheckError(HOW_TO_START)
        if not self.config.targets:
            raise NavcheckError(f"{self.config_path}: has no [targets.NAME] section. Add one, or pass --url.")
        names = ", ".join(self.config.targets)
        raise NavcheckError(f"{self.config_path}: has several targets ({names}). Set default_target, or pass --target.")

    def mapping_problems(self, name: str) -> list[str]:
        """An error message for each likely misspelt key in a configured target's `reply` mapping."""
        mapping = self.config.targets[name].reply if name in self.config.targets else None
        slips = misspelt_keys(mapping) if mapping else []
        return [f"{self.config_path}: targets.{name}.reply: {slip}" for slip in slips]

    def target(self) -> TargetConfig:
        """The target's config with variables and defaults filled in, ready to connect to. Raises UnsetVariables."""
        name, declared = self.declared_target()
        target = with_protocol(self.environment.expand(declared, f"The target {quote(name)}"))
        self.secrets.add_url(target.address)
        self.secrets.add_headers(target.headers)
        if target.auth:
            self.secrets.add_url(target.auth.token_url or "")
            self.secrets.add_password(target.auth.client_id or "", target.auth.client_secret or "")
        if self._demo_url:
            route = demo_site.CHAT_ROUTE if target.protocol else "/search"
            return target.model_copy(update={"url": self._demo_url + route})
        search = get_product(self.site.product).search
        if target.mcp and search and target.tool in (None, search.tool):
            defaults = {"tool": search.tool, "request": dict(search.request), "reply": search.reply}
            return target.model_copy(update={key: getattr(target, key) or value for key, value in defaults.items()})
        return target

    @property
    def has_target(self) -> bool:
        return bool(self._chosen or self.config.targets)

    def require_something_to_check(self) -> None:
        if not (self.config_path or self._url or self._demo):
            raise NavcheckError(HOW_TO_START)

    @property
    def is_demo(self) -> bool:
        return bool(self._chosen and self._chosen[1].demo)

    @cached_property
    def site(self) -> SiteConfig:
        site = self.environment.expand(self.config.site.model_copy(update=self._site_choices), "[site]")
        self.secrets.add_url(site.base_url or "")
        self.secrets.add_headers(site.headers)
        if not get_product(site.product).links.is_configurable and site.links:
            raise NavcheckError(f'[site.links] is for the product "query"; {site.product} has a grammar of its own.')
        check_addresses(site.base_url, site.rewrite_origins)
        return site

    @cached_property
    def catalog_path(self) -> Path | None:
        if self._catalog_path or self.config.catalog:
            return self._catalog_path or self.path(self.config.catalog or "")
        return demo_site.CATALOG if self.is_demo else None

    @property
    def catalog_is_built_in(self) -> bool:
        return self.catalog_path is not None and self.catalog_path.resolve() == demo_site.CATALOG.resolve()

    @cached_property
    def catalog(self) -> Catalog | None:
        if self.catalog_path and not self._catalog_path and not self.catalog_path.exists():
            raise NavcheckError(
                f"{self.catalog_path}: the config's catalog is not there. Import it with: navcheck catalog"
            )
        return read_catalog(self.catalog_path) if self.catalog_path else None

    def path(self, configured: str) -> Path:
        return self.folder / self.environment.expand(configured, "A path in the config")

    def case_paths(self, given: Sequence[Path]) -> tuple[Sequence[Path], Path | None]:
        """The files and folders to read, and the folder that their names are relative to."""
        if given:
            return given, None
        if self.is_demo and self.config.cases is None:
            return [CORPUS / "cases"], CORPUS
        self.require_something_to_check()
        return [self.path(path) for path in self.config.cases or ["cases"]], None

    def cases(self, given: Sequence[Path] = ()) -> list[Entry]:
        paths, root = self.case_paths(given)
        return load_cases(paths, root, self.catalog)

    def own_files(self) -> list[Path]:
        """The user's files and folders that the config names or implies, whether or not this command reads them."""
        config, paths = self.config, [self.config_path, self._catalog_path]
        named = (*(config.cases or ["cases"]), *(config.smoke_subset or ["smoke_subset"]), ".env", ".env.local")
        for name in filter(None, (*named, config.catalog, config.browser.storage_state)):
            with suppress(NavcheckError):
                paths.append(self.path(name))
        return [path for path in paths if path and path.exists()]

    @asynccontextmanager
    async def running(self, *, site: bool = False) -> AsyncIterator[None]:
        """Serves the demo if that is the target and, with `site`, runs [site] start. Nothing is started twice."""
        async with AsyncExitStack() as stack:
            if self.is_demo and not self._demo_url:
                from navcheck.demo.server import serve

                self._demo_url = stack.enter_context(serve(faults=self.faults))
                stack.callback(setattr, self, "_demo_url", None)
            # --base-url names a site that is already running.
            if site and self.site.start and not self.site_is_up and "base_url" not in self._site_choices:
                from navcheck.site.launch import started

                await stack.enter_async_context(
                    started(self.site, self.folder, get_product(self.site.product).health_path)
                )
                self.site_is_up = True
                stack.callback(setattr, self, "site_is_up", False)
            yield

    def serves_target(self, target: TargetConfig) -> bool:
        """Whether the site also hosts the target, so that it must be started even for a run with no browser."""
        address = target.url or target.mcp
        return bool(target.page) or (
            isinstance(address, str)
            and bool(self.site.base_url)
            and self._origin(address) == self._origin(self.site.base_url)
        )

    def settings(self, target: TargetConfig | None = None) -> Settings:
        site = self.site
        return Settings(
            k=self.config.k,
            product=site.product,
            base_url=site.base_url or self._demo_url or (self._origin(target.url) if target else None),
            base_url_explicit=site.base_url is not None,
            rewrite_origins=site.rewrite_origins,
            ignore_keys=site.ignore_keys,
            timezone=site.timezone,
            utc_is_chosen=site.timezone == "UTC" and "timezone" in self.config.site.model_fields_set,
            org_id=site.org_id,
            grammar=LinkGrammar(**site.links.model_dump()) if site.links else None,
            today=datetime.now(ZoneInfo(site.timezone)).date().isoformat(),
            offers=target.offers if target else Settings.offers,
            reply=target.reply if target else None,
            text=target.text if target else None,
            complete=target.complete if target else None,
            usage=target.usage if target else None,
        )


def _as_demo(target: TargetConfig, faults: Sequence[str]) -> TargetConfig:
    """Fill in the demo target's settings.

    It is the demo's chat if a protocol or a fault needs that, else its search.
    """
    if target.protocol or any(demo_site.FAULTS[name].in_chat_only for name in faults if name in demo_site.FAULTS):
        request = demo_site.CHAT_REQUEST | (target.request or {})
        chat = {"protocol": "openai-chat", "request": request, "reply": target.reply or demo_site.CHAT_REPLY}
        target = target.model_copy(update=chat)
    signals = dict.fromkeys(demo_site.SIGNALS, True) | target.signals
    return target.model_copy(update={"strategies": target.strategies or demo_site.STRATEGIES, "signals": signals})


def check_addresses(base_url: str | None, rewrite_origins: Sequence[str] = ()) -> None:
    for name, address in (("base_url", base_url), *(("rewrite_origins", origin) for origin in rewrite_origins)):
        try:
            if address is not None and not address.lower().startswith(("http://", "https://")):
                raise BrokenLink("does not start with http:// or https://")
            origin_is_listed("", [address or "/"]) if name == "rewrite_origins" else origin_of(address or "/")
        except BrokenLink as error:
            raise NavcheckError(f"{name}: {address} {error}.") from None
