# SPDX-License-Identifier: MIT

import sys

from grlc.metakernel_command import main

sys.exit(main())
