# SPDX-License-Identifier: MIT

import sys

from grlc.kernel_command import main

sys.exit(main())
