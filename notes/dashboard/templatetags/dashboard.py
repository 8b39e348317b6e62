from datetime import datetime
from functools import cache
from html import escape
from typing import Any
from urllib.parse import quote

from django import template
from django.templatetags.static import static
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from notes.models import Jot

register = template.Library()


@register.simple_tag
@cache
def icon(name: str) -> SafeString:
    sprite = static("jotnow/icons.svg")
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', sprite, name)


@register.simple_tag(takes_context=True)
def current(context: Any, *paths: str) -> str:
    """Marks a link of the navigation when the page is at or under one of the paths."""
    return mark_safe('aria-current="page"') if context.request.path.startswith(paths) else ""


@register.filter
def when(moment: datetime) -> SafeString:
    """The time of day for today, the day for this half year, else the month; in the owner's zone."""
    local, today = timezone.localtime(moment), timezone.localdate()
    short = f"{local:%H:%M}" if local.date() == today else f"{local.day} {local:%b}"
    return _format_time(local, short if 0 <= (today - local.date()).days < 180 else f"{local:%b %Y}")


@register.filter
def moment(moment: datetime) -> SafeString:
    local = timezone.localtime(moment)
    return _format_time(local, f"{local.day} {local:%b %Y, %H:%M}")


def _format_time(local: datetime, text: str) -> SafeString:
    full = f"{local.day} {local:%B %Y, %H:%M %Z}"
    return format_html(
        '<time datetime="{}" title="{}">{}</time>', local.isoformat("T", "seconds"), full, text
    )


@register.filter
def tag_url(tag: str) -> str:
    return f"/?q=tag:{quote(tag, safe='')}"


@register.filter
def tag_chips(jot: Jot) -> SafeString:
    """In Python, because a template's loop would be most of the time that a list takes."""
    chips = (
        f'<a class="chip{" repo" * (tag == jot.repo)}" href="{tag_url(tag)}">{escape(tag)}</a>'
        for tag in jot.tags
    )
    return mark_safe(f'<div class="chips">{"".join(chips)}</div>')


@register.filter
def thousands(number: int) -> str:
    return f"{number:,}"
