# SPDX-License-Identifier: MIT
"""Every message, and the place that it names. In each text, @ marks that place."""

import pytest
from grlc_harness import CompileError, compile_file

FILES = {
    "shared.grl": "struct S { dword a; };",
    "shared.h": """#define N 4
                   #define PI 3.14
                   #define TAU (2 * PI)
                   #define TINY 1e-6f
                   struct h { uint32_t a, *pointer; float f[2]; };""",
    "libraries.grl": 'library known { default "known.cl"; }',
}
START = """module m; kernel k <source="k.cl">
struct P { qword a; dword d; dword list[2]; };
"""

DECLARATIONS = {
    "@": "a file starts with 'module NAME;'",
    "@const A = 1;": "a file starts with 'module NAME;'",
    "@library l { }": "this is a library file",
    "module m; @module n;": "a file holds one module",
    "module m; @library l { }": "a library belongs in a file of its own",
    "module m;\n @/* module": "unclosed comment",
    "module m; @#include": "unexpected character '#'",
    "module m @const": "unexpected 'const'; expected ';'",
    "module m; const A = 1 @const": "unexpected 'const'; a ';' or a bracket may be missing",
    "module m; @const": "unexpected end of file; expected a name",
    "module @" + "m" * 256: "longer than 255 characters",
    "module m; const A = @010;": "'010' is not a number",
    "module m; const A = @1u;": "'1u' is not a number",
    "module m; const A = @0x10000000000000000;": "does not fit in 64 bits",
    "module m; const A = @REG0;": "a constant must be a host value",
    "module m; const A = 1; const @A = 2;": "'A' is already defined",
    'module m; import "shared.h"; const A = @N' + " + N" * 9 + ";": "too long for a constant",
    'module m; import "shared.h"; const A = @PI;': "unknown name 'PI'",
    'module m; import "shared.h"; const A = @TAU;': "unknown name 'TAU'",
    'module m; import "shared.h"; const A = @TINY;': "unknown name 'TINY'",
    'module m; import "shared.h"; metakernel f(h p) { REG0 = @p.pointer; }': "not an integer",
    "module m; struct alignas(@3) S { dword a; };": "an alignment is a power of two",
    "module m; struct @S { };": "a struct needs a field",
    "module m; struct S { @word a; };": "unknown type 'word'",
    "module m; struct S { @unsigned dword a; };": "'unsigned' is not supported",
    "module m; struct S { dword a; dword @a; };": "field 'a' is already defined",
    "module m; struct S { dword @long; };": "'long' is a keyword of C",
    "module m; struct S { dword a[@0]; };": "an array needs an element",
    "module m; struct S { dword @a[20000]; };": "larger than 65536 bytes",
    'module m; import "shared.h"; struct S { dword a[@N]; };': "must be a constant of this file",
    'module m; import "shared.h"; struct S { @h a; };': "a header's struct cannot be a field",
    "module m; struct S { dword a; }; struct @S { dword a; };": "type 'S' is already defined",
    'module m; import struct @T "shared.grl";': "has no struct 'T'",
    'module m; import struct S @"absent.grl";': "cannot find 'absent.grl'",
    'module m; import struct S @"m.grl";': "imports itself",
    'module m; import @"a.h*/ int x; /*";': "a file name is quoted, and holds only",
    'module m; kernel k <source=@"k.cl\\">': "a file name is quoted, and holds only",
    'module m; kernel k <source="k.cl", kernelFunction=@"f(); g">': "is an identifier in quotes",
    'module m; kernel k <@file="k.cl">': "unknown attribute 'file'",
    "module m; kernel @k;": "kernel 'k' has no source",
    'module m; kernel_module x ("k.cl") { kernel k; kernel @k; }': "kernel 'k' is already defined",
    'module m; kernel_module x ("k.cl") { links known; links @l; }': "unknown library 'l'",
    "module m; metakernel f() { } metakernel @f() { }": "metakernel 'f' is already defined",
    "module m; metakernel f(dword a, dword @a) { }": "'a' is already defined",
}

# Kernel k takes a qword and a dword.
STATEMENTS = {
    "REG0 = @x;": "unknown name 'x'",
    "{ reg x = 1; } REG0 = @x;": "unknown name 'x'",
    "define @REG1 REG0;": "'REG1' is the name of a register",
    "goto @out;": "unknown label 'out'",
    "again: @again:": "label 'again' is already defined",
    "goto @in; if (d) { in: }": "label 'in' is under a host condition",
    "if (d) { in: } else { goto @in; }": "label 'in' is under a host condition",
    "@break;": "'break' is not inside a loop",
    "@continue;": "'continue' is not inside a loop",
    "@loop { store_dword(a, 1); }": "this loop has no way out",
    "reg n = 3; @loop { if (!n) { break; } store_dword(a, n); }": "this loop has no way out",
    "again: @goto again;": "this loop has no way out",
    "@d = 1;": "only a register, a half or a dimension can be assigned",
    "define x load_dword(a); @x.lo = 1;": "only a register, a half or a dimension",
    "REG0 = @p;": "this is not an integer",
    'REG0 = @"text";': "a string is not a value",
    "REG0 = p.@b;": "unknown field 'b'",
    "REG0 = d.@x;": "an integer has only .lo and .hi",
    "REG0 = DISPATCHDIM_X.@hi;": "a 32-bit register has no halves",
    "REG0 = @a[0];": "only an array can be indexed",
    "REG0 = p.list[@2];": "index 2 is past the end",
    "REG0 = offsetof(@P);": "offsetof takes STRUCT.FIELD",
    "REG0 = @shiftof(P);": "'shiftof' is not supported",
    "REG0 = @min(a, d);": "unknown function 'min'",
    "REG0 = @load_dword();": "'load_dword' takes 1 value, not 0",
    "REG0 = load_dword(@6);": "the address is not a multiple of 4",
    "REG0 = load_dword(@d);": "an address must be a qword",
    "REG0 = d @/ 0;": "division by zero",
    "REG0 = load_dword(a) @>> 64;": "cannot shift by 64",
    "REG0 = load_dword(a); REG0 = REG0 @* REG0;": "the ALU cannot do '*' by a register value",
    "REG0 = 9 @% load_dword(a);": "the ALU cannot do '%' by a register value",
    "store_dword(a, @REG3);": "nothing in the module writes REG3 before it is read",
    "REG3 = @REG3 + 1;": "nothing in the module writes REG3 before it is read",
    "REG3.lo = 1; store_dword(a, @REG3.hi);": "nothing in the module writes REG3.hi",
    "reg x; store_dword(a, @x); x = 1;": "nothing writes x before it is read",
    "DISPATCHDIM_X = 1; @dispatch_indirect k args(a, d);": "writes DISPATCHDIM_Y before",
    "dispatch @j(1, 1, 1);": "unknown kernel 'j'",
    "dispatch k@(1, 1) args(a, d);": "a dispatch takes three group counts",
    "dispatch k(@1 << 32, 1, 1) args(a, d);": "the value does not fit in a dword",
    "dispatch k(1, 1, 1) args@(a);": "kernel 'k' takes 2 arguments, not 1",
    "@dispatch k(1, 1, 1);": "kernel 'k' takes 2 arguments, not 0",
    "dispatch k(1, 1, 1) args(@d, a);": "kernel 'k' takes 8 bytes here",
    "dispatch k(1, 1, 1) args(a, @a);": "kernel 'k' takes 4 bytes here",
    "dispatch k(1, 1, 1) args(a, @1 << 32);": "kernel 'k' takes 4 bytes here",
    "dispatch k(1, 1, 1) args(@p, d);": "kernel 'k' takes 8 bytes here",
    "dispatch k(1, 1, 1) args(@REG0.lo, d);": "kernel 'k' takes 8 bytes here",
    "dispatch k(1, 1, 1) args(a, d) postsync @load_dword(a);": "postsync takes store_dword",
    "dispatch k(1, 1, 1) args(a, d) postsync store_dword(@12, 1);": "not a multiple of 8",
    "dispatch k(1, 1, 1) args(a, d) postsync store_dword(a, @REG0);": "must be a host value",
    "semaphore_wait while (*@REG0 != 1);": "the address of a semaphore must be a host value",
    "semaphore_wait while (*a @>= 0);": "the wait never ends",
    "semaphore_wait while (*a @<= 0xffffffff);": "the wait never ends",
    "control(wait_idle, @idle);": "unknown control 'idle'",
    "atomic @mul dword(a, 2);": "unknown atomic 'mul'",
    "atomic add @word(a, 2);": "an atomic works on a dword or a qword",
    '@print("%d", a);': "'print' is not supported",
    "@__debugbreak;": "'__debugbreak' is not supported",
    "@store(a, 1);": "unknown statement 'store'",
    "".join(f"REG{n} = 0; " for n in range(13)) + "@REG15 = 0;": "the module uses 14 of REG0",
    "".join(f"REG{n} = load_qword(a); " for n in range(13)) + "@REG0 = REG0 + 5;":
        "out of registers: those in use here",
    "".join(f"REG{n} = 0; " for n in range(13)) + "store_dword(a, @load_dword(a));":
        "out of registers: those in use here",
}

RUN = "dispatch k(1, 1, 1) args(a, d)"
SIGNAL = f"{RUN} postsync store_dword(a, 1);"
WAIT = "semaphore_wait while (*a != 1);"

WARNINGS = {
    "REG0 = d || a @&& d;": "'||' and '&&' have one precedence",
    "REG0.lo = 1; store_qword(a, @REG0);": "nothing in the module writes REG0.hi",
    "REG1 = 64; @REG0 = load_qword(a) >> REG1;": "the count is 64 here",
    f"@{WAIT}": "nothing before this wait writes a value that ends it",
    f"@{WAIT} {SIGNAL}": "nothing before this wait writes",
    f"{SIGNAL} @semaphore_wait while (*a != 2);": "nothing before this wait writes",
    f"{SIGNAL} @semaphore_wait while (*p.a != 1);": "nothing before this wait writes",
    f"{RUN} if (load_dword(p.a)) postsync store_dword(a, 1); @{WAIT}": "its post-sync is skipped",
    f"{SIGNAL} {WAIT} {SIGNAL} @{WAIT}": "an earlier value can end this wait",
    f"store_dword(a, 0); loop {{ {SIGNAL} @{WAIT} if (load_dword(a + 8)) {{ break; }} }}":
        "an earlier value can end this wait",
    f"{RUN}; REG0 = @load_dword(a + 8);": "this load depends on the kernel of line 4",
    f"{RUN}; control(wait_for_kernels); REG0 = @load_dword(a);": "this load depends on the kernel",
    f"{RUN}; REG0 = a + 8; REG0 = @load_qword(REG0);": "this load depends on the kernel",
    f"{RUN}; if (d) {{ control(wait_idle); }} REG0 = @load_dword(a);": "this load depends",
    f"{RUN}; DISPATCHDIM_X = @load_dword(a);": "this dispatch size depends on the kernel",
    f"loop {{ if (@load_dword(a)) {{ break; }} {RUN}; }}": "this load depends",
    "reg n = 3; loop { @dispatch k(1, 1, 1) args(a, n); n = n - 1; if (!n) { break; } }":
        "rewrites this kernel's arguments",
}

QUIET = [
    f"{RUN}; control(wait_idle); REG0 = load_dword(a);",
    f"{RUN}; REG0 = load_dword(p.a);",
    f"{RUN}; {WAIT} REG0 = load_dword(a + 8);",
    f"loop {{ store_dword(a, 0); {SIGNAL} {WAIT} if (load_dword(a + 8)) {{ break; }} }}",
    f"reg c = load_dword(p.a); {RUN} if (c) postsync store_dword(a, 1); if (c) {{ {WAIT} }}",
    "reg x; if (d) { x = 1; } if (d) { store_dword(a, x); }",
    "REG0 = REG1; } metakernel preload() { REG1 = 1;",
    f"{SIGNAL} }} metakernel later(qword a) {{ {WAIT}",
]


def metakernel(body):
    return f"{START}metakernel f(qword a, dword d, P p) {{\n{body}\n}}"


@pytest.fixture
def diagnose(tmp_path):
    """Returns the messages."""
    def run(text, files=FILES):
        for name, content in {**files, "m.grl": text.replace("@", "")}.items():
            (tmp_path / name).write_text(content)
        libraries = [tmp_path / name for name in files if name == "libraries.grl"]
        try:
            return compile_file(tmp_path / "m.grl", [8, 4], libraries).warnings
        except CompileError as error:
            return [str(error)]
    return run


def check(messages, text, severity, expected):
    *lines_before, start = text[:text.index("@")].split("\n")
    line = text.replace("@", "").split("\n")[len(lines_before)]
    [message] = messages
    heading, excerpt, caret = message.split("\n")
    assert f"m.grl:{len(lines_before) + 1}:{len(start) + 1}: {severity}: " in heading
    assert expected in heading
    assert caret.strip() == "^" and line[len(start):].startswith(excerpt[len(caret) - 1:])


@pytest.mark.parametrize("text", DECLARATIONS, ids=lambda text: text[:70])
def test_declaration_error(diagnose, text):
    check(diagnose(text), text, "error", DECLARATIONS[text])


@pytest.mark.parametrize("body", STATEMENTS, ids=lambda body: body[-70:])
def test_statement_error(diagnose, body):
    check(diagnose(metakernel(body)), metakernel(body), "error", STATEMENTS[body])


@pytest.mark.parametrize("body", WARNINGS)
def test_warning(diagnose, body):
    check(diagnose(metakernel(body)), metakernel(body), "warning", WARNINGS[body])


@pytest.mark.parametrize("body", QUIET)
def test_sound_program_has_no_warning(diagnose, body):
    assert diagnose(metakernel(body)) == []


@pytest.mark.parametrize("library, expected", [
    ("module m;", "libraries.grl:1:1: error: a library file holds only libraries"),
    ('library l { default "a.cl"; }\n' * 2, "libraries.grl:2:9: error: library 'l' is already"),
    ('library l { fast "a.cl"; }', "libraries.grl:1:9: error: a library has one default file"),
])
def test_library_error(diagnose, library, expected):
    assert expected in diagnose("module m;", {"libraries.grl": library})[0]


LIMITS = {
    "nested more than 2000 deep": (metakernel("REG0 = " + "~" * 5000 + "1;"), {}),
    "more than 100000 tokens": (metakernel("{" * 200_000), {}),
    "m.grl: error: the file is larger than 1 MiB": (" " * (2 << 20), {}),
    "m.grl:1:18: error: cannot read": ('module m; import "a.h";', {"a.h": " " * (2 << 20)}),
    "too tangled to check": (metakernel("".join(f"reg r{n} = 0;" for n in range(200))
                                        + "".join(f"REG0 = r{n};" for n in range(200))), {}),
    "more than 25000 instructions": (
        metakernel("reg x = a;" + "store_dword(x, load_dword(x));" * 2000), {}),
    "more than 256 headers": ('module m; import "0.h";',
                              {f"{n}.h": f'#include "{n + 1}.h"' for n in range(300)}),
    "imports are nested more than 16 deep": (
        'module m; import struct S "0.grl";',
        {f"{n}.grl": f'import struct S "{n + 1}.grl";' for n in range(20)}),
}


@pytest.mark.parametrize("expected", LIMITS)
def test_limit(diagnose, expected):
    assert expected in diagnose(*LIMITS[expected])[0]


@pytest.mark.parametrize("name", ['a"b', "a\rb"])
def test_header_that_c_cannot_name(tmp_path, name):
    directory = tmp_path / name
    directory.mkdir()
    (directory / "a.h").touch()
    (directory / "m.grl").write_text('module m; import "a.h";')
    with pytest.raises(CompileError, match="m.grl:1:18: error: C cannot include"):
        compile_file(directory / "m.grl")
