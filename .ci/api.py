"""Checks that the public Rust API and the C header have only grown since the last release.

    cargo doc --release --workspace --no-deps --lib
    python3 .ci/api.py            # compares with .ci/released-api.txt
    python3 .ci/api.py --release  # rewrites that file, when a release is made

The Rust items are read from rustdoc's pages, because those also have the types that are re-exported from other crates.
"""

import html
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
RELEASED = ROOT / ".ci" / "released-api.txt"
DECLARATION = re.compile(
    r'<pre class="rust item-decl">(?P<item>.*?)</pre>'
    r'|<h[34] class="code-header">(?P<member>.*?)</h[34]>'
    r'|<span id="(?P<field_id>structfield\.\w+|variant\.\w+\.field\.\w+)"|<div class="sub-variant-field">'
    r'<span id="(?P<variant_field_id>[\w.]+)"',
    re.DOTALL,
)


def plain(markup: str) -> str:
    """The text of some HTML, on one line."""
    text = " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).replace("ⓘ", "").split())
    return re.sub(r",? \)", ")", text.replace("( ", "("))


def unnamed(signature: str) -> str:
    """A function's signature without the names of its parameters, which callers do not depend on."""
    return re.sub(r"(?<=[( ])\w+: ", "", signature) if "fn " in signature else signature


def rust_items(page: Path, name: str) -> Iterator[str]:
    """The declaration, fields, variants, methods and traits of one page."""
    text = page.read_text().split('id="blanket-implementations"')[0]
    for found in DECLARATION.finditer(text):
        if found["item"]:
            item = plain(found["item"])
            head, _, body = item.partition("{")
            yield f"{name}: {unnamed(head.strip())}"
            # Callers may build or match such a type whole, so it cannot grow.
            if body and "non_exhaustive" not in head and "private fields" not in body:
                yield f"{name}: exactly {{{body}"
        elif found["member"]:
            # A trait fixes its own methods, so its `impl` line says all.
            if 'id="trait-implementations"' in text[: found.start()] and found[0].startswith("<h4"):
                continue
            yield f"{name}: {unnamed(plain(found['member']))}"
        else:
            field = text[found.end() :].split("<code>", 1)[1].split("</code>", 1)[0]
            yield f"{name}: {found['field_id'] or found['variant_field_id']} {plain(field)}"


def c_items(header: str) -> Iterator[str]:
    """The functions, constants, enumerators and fields of the header. A field is listed with all that is before it."""
    header = re.sub(r"//.*", "", header)
    yield from (f"C: {line}" for line in re.findall(r"#define \w+ .+", header))
    header = " ".join(re.sub(r'#.*|extern "C" \{', "", header).split())
    for kind, body, name in re.findall(r"typedef (enum|struct) \w+ \{(.*?)\} (\w+);", header):
        value, before = -1, ""
        for entry in filter(None, map(str.strip, body.split("," if kind == "enum" else ";"))):
            if kind == "enum":
                enumerator, _, given = entry.partition(" = ")
                value = int(given) if given else value + 1
                yield f"C: {name}: {enumerator} = {value}"
            elif "reserved" not in entry:
                yield f"C: {name}: {entry}, after {before or 'nothing'}"
                before = entry
    for result, name, parameters in re.findall(r"([\w *]+?)(rubble_\w+)\((.*?)\);", header):
        types = ", ".join(re.sub(r"(?<=[ *])\w+$", "", part.strip()).strip() for part in parameters.split(","))
        yield f"C: {result.strip()} {name}({types})"


def c_sizes(header: Path) -> Iterator[str]:
    """The size of each structure, which callers have compiled into their arrays."""
    names = re.findall(r"typedef struct (\w+) \{", header.read_text())
    prints = "".join(f'printf("C: {name}: %zu bytes\\n", sizeof({name}));' for name in names)
    with tempfile.TemporaryDirectory() as folder:
        program = f'#include <stdio.h>\n#include "{header}"\nint main(void) {{ {prints} }}'
        subprocess.run(["cc", "-xc", "-", "-o", f"{folder}/sizes"], input=program, text=True, check=True)
        yield from subprocess.check_output([f"{folder}/sizes"], text=True).splitlines()


def current() -> set[str]:
    docs, header = ROOT / "target" / "doc" / "rubble", ROOT / "runtime" / "capi" / "include" / "rubble.h"
    items = {*c_items(header.read_text()), *c_sizes(header)}
    for link in re.findall(r'<li><a href="([\w/.]+\.html)">', (docs / "all.html").read_text()):
        # glam's own types are promised by its version.
        if not link.endswith(("Vec3.html", "Quat.html")):
            items.update(rust_items(docs / link, link.removesuffix(".html")))
    return items


def main() -> int:
    items = current()
    if sys.argv[1:] == ["--release"]:
        RELEASED.write_text("".join(f"{item}\n" for item in sorted(items)))
    released = set(RELEASED.read_text().splitlines())
    for item in sorted(released - items):
        print(f"gone or changed since the release: {item}", file=sys.stderr)
    print(f"{len(released & items)} of {len(released)} released declarations hold; {len(items - released)} are new")
    return int(not released <= items)


if __name__ == "__main__":
    sys.exit(main())
