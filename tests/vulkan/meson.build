# SPDX-License-Identifier: MIT

subdir('structures')
