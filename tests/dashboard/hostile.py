"""Text that would run, or call another host, if a page let it."""

HOST = "evil.invalid"
TITLE = "\"'></title></textarea><script>pwn()</script><img src=x onerror=pwn()> boom"
TAG = "'><svg/onload=pwn()>"
BODY = f"""# <img src=x onerror=pwn()> boom

</textarea><script>pwn()</script><iframe src="//{HOST}"></iframe><style>@import "//{HOST}";</style> boom
<a href="javascript:pwn()" hx-get="/bulk" hx-trigger="load">x</a> <pre>0</pre>

[a](javascript:pwn()) [b](JaVa&#83;cript:pwn()) <javascript:pwn()> [c](data:text/html,x) [d](vbscript:x)
[e](/x '" onmouseover="pwn()') [[j1#"><script>pwn()</script>]] https://{HOST}/"onfocus="pwn()

![tracker](https://{HOST}/pixel.png) ![" onerror="pwn()](data:image/png;base64,AAAA)

```"><script>pwn()</script>
</code></pre><script>pwn()</script>
```

```html
<script>pwn()</script>
```
"""


def assert_inert(page):
    for tag, attributes in page.elements:
        assert tag not in ("iframe", "style", "object", "embed", "base"), tag
        assert not any(name.startswith("on") or name == "style" for name in attributes), attributes
        if tag in ("script", "img", "link"):
            assert (attributes.get("src") or attributes.get("href") or "").startswith("/static/"), attributes
        assert not attributes.get("href", "").lower().startswith(("javascript:", "data:", "vbscript:"))
        assert attributes.get("hx-trigger") != "load"
