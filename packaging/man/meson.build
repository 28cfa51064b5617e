# SPDX-License-Identifier: MIT

# A page takes its options from the program's --help, so the two cannot differ.
foreach page, program : {
  'grl.1' : [prog_grl],
  'grlc.1' : [prog_python, files(product / 'compile_metakernels.py')],
}
  custom_target(
    input : page + '.in',
    output : page,
    command : [prog_python, files('fill_page.py'), '@INPUT@', program],
    capture : true,
    depend_files : grlc_metakernel_files,
    install : true,
    install_dir : get_option('mandir') / 'man1',
  )
endforeach

install_man('grl-drm-shim.7', 'libgrl.3')
