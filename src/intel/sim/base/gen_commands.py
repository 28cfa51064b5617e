# SPDX-License-Identifier: MIT
"""Print where genxml puts the fields that the software GPU reads.

Mesa's headers can pack a command but not take one apart. See commands.h.
"""

import importlib
import re
import sys
from pathlib import Path
from typing import Iterator
from xml.etree.ElementTree import Element

VERSIONS = (125, 200, 300)
WANTED = re.compile(r'MI_.*|STATE_.*|PIPE_CONTROL|PIPELINE_SELECT|CFE_STATE|COMPUTE_WALKER'
                    r'|EXECUTE_INDIRECT_DISPATCH|RESOURCE_BARRIER'
                    r'|3DSTATE_(BTD|BINDING_TABLE_POOL_ALLOC|WM_HZ_OP)|RENDER_SURFACE_STATE'
                    r'|SAMPLER_STATE')

Layouts = dict[str, Element]


def load(genxml: Path, version: int) -> Layouts:
    xml = importlib.import_module('intel_genxml').GenXml(genxml / f'gen{version}.xml',
                                                         import_xml=True)
    return {element.attrib['name']: element for element in xml.et.getroot()
            if element.tag in ('instruction', 'struct')}


def fields(layouts: Layouts, name: str, base: int = 0) -> Iterator[tuple[str, str]]:
    """Names and initializers of struct command_field, those of inner structs too."""
    for field in layouts[name].iter('field'):
        start, end = (base + int(field.attrib[key]) for key in ('start', 'end'))
        kind = field.get('type', '')
        if kind in layouts:
            yield from fields(layouts, kind, start)
        elif field in layouts[name].findall('field'):
            shift = start % 32 if kind in ('address', 'offset') else 0
            yield (re.sub(r'\W', '', field.get('name', '')),
                   f'{{{start}, {end - start + 1}, {shift}}}')


def header(command: Element) -> str:
    """The initializer of struct command_header."""
    opcode = length_mask = 0
    for field in command.findall('field'):
        start, end = int(field.attrib['start']), int(field.attrib['end'])
        if field.get('name') in ('DWord Length', 'Length') and end < 32:
            length_mask = (2 << end) - 1
        elif 16 <= start < 32 and field.get('default'):
            opcode |= int(field.attrib['default'], 0) << start
    if not length_mask and command.get('length') != '1':
        sys.exit(f'{command.get("name")} has no field that gives its length')
    return f'{{{opcode:#x}, {length_mask:#x}, {command.get("length", "2")}}}'


def main() -> None:
    genxml = Path(sys.argv[1])
    sys.path.insert(0, str(genxml))
    macros: dict[str, dict[int, str]] = {}
    for index, version in enumerate(VERSIONS):
        layouts = load(genxml, version)
        for name, layout in layouts.items():
            if layout.tag == 'instruction' and 'render' in layout.get('engine', 'render'):
                macros.setdefault(f'HEADER_{name}', {})[index] = header(layout)
        for name in filter(WANTED.fullmatch, layouts):
            for field, place in fields(layouts, name):
                macros.setdefault(f'FIELD_{name}_{field}', {})[index] = place

    print('#pragma once')
    for macro, values in macros.items():
        print('#define', macro, ', '.join(f'[{i}] = {value}' for i, value in values.items()))
    print('#define ALL_COMMANDS(X)', *(f'X({macro.removeprefix("HEADER_")})' for macro in macros
                                       if macro.startswith('HEADER_')))


if __name__ == '__main__':
    main()
