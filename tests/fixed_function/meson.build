# SPDX-License-Identifier: MIT

# These take the units' own sources, with fake_thread.c for the rest of the model.
sim_folder = '../../src/intel/sim'
foreach name, sources : {
  'ray_unit' : [sim_folder / 'units/rt/rt_codec.c', sim_folder / 'units/rt/rt_intersect.c',
                sim_folder / 'units/rt/rt_traverse.c'],
  'images' : [sim_folder / 'units/image/filter.c', sim_folder / 'units/image/image.c',
              sim_folder / 'units/image/sampler.c', command_layouts],
}
  test(
    name,
    executable(
      name, name + '.c', 'fake_thread.c', sources,
      include_directories : include_directories(sim_folder),
      dependencies : [dep_cmocka, idep_mesa],
    ),
    suite : 'fixed_function',
  )
endforeach
