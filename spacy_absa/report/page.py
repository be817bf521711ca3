"""The report as one HTML page that needs no network."""

import gzip
import json
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ..insights.costs import FEWEST_COMPLAINING
from ..insights.dates import spell_date
from ..insights.periods import calendar_spans
from ..insights.summary import Summary
from ..insights.tables import FEW_REVIEWS, counted, theme_table
from .page_data import choose_texts, page_data

# They share one scope, and the last starts the page.
_SCRIPTS = ("counting", "search", "elements", "charts", "quotes", "sections", "filters")


def build_page(summary: Summary, source_name: str) -> bytes:
    environment = Environment(
        loader=PackageLoader(__package__, "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "n": "{:,}".format,
        "counted": _counted,
        "signed": _signed,
        "day": spell_date,
        "csp_hash": _csp_hash,
    }
    has_text = choose_texts(summary)
    page = environment.get_template("page.html").render(
        source_name=source_name,
        survey=summary.survey,
        summary=summary,
        themes=theme_table(summary),
        counted=counted(summary),
        spans=calendar_spans(set(summary.dates)) if summary.dates else {},
        few_reviews=FEW_REVIEWS,
        fewest_complaining=FEWEST_COMPLAINING,
        texts_left_out=int((~has_text).sum()),
        data=_packed(page_data(summary, has_text)),
        styles=_asset("page.css"),
        script=Markup("\n").join(_asset(f"{name}.js") for name in _SCRIPTS),
    )
    # Half of a surrogate pair, which JSON can hold, has no UTF-8.
    return page.encode(errors="replace")


def _asset(name: str) -> Markup:
    return Markup((files(__package__) / "assets" / name).read_text("utf-8"))


def _packed(data: object) -> str:
    """Gzipped JSON in Base64: a large report stays small enough to mail, and opens sooner."""
    content = json.dumps(data, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
    return b64encode(gzip.compress(content, compresslevel=6, mtime=0)).decode()


def _csp_hash(content: str) -> Markup:
    return Markup(f"'sha256-{b64encode(sha256(content.encode()).digest()).decode()}'")


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _signed(number: float) -> str:
    return f"{round(number):+d}".replace("-", "−") if round(number) else "0"
