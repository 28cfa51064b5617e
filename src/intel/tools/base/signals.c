/* SPDX-License-Identifier: MIT */

#include "signals.h"

#include <signal.h>
#include <stddef.h>

#include "util/macros.h"

static volatile sig_atomic_t held_signal;

static void
hold_signal(int number)
{
   held_signal = number;
}

/* Of the signals that end a process, and that it does not raise itself. A mask would not do: any
 * thread may get them.
 */
static void
swap_signal_handlers(sighandler_t from, sighandler_t to)
{
   static const int numbers[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGALRM, SIGUSR1,  SIGUSR2,
                                 SIGXCPU, SIGPIPE, SIGPOLL, SIGPWR,  SIGPROF, SIGVTALRM};

   for (unsigned i = 0; i < ARRAY_SIZE(numbers); i++) {
      struct sigaction action;
      if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler == from)
         signal(numbers[i], to);
   }
}

static unsigned holds;

void
hold_signals(void)
{
   if (holds++ == 0)
      swap_signal_handlers(SIG_DFL, hold_signal);
}

void
release_signals(void)
{
   if (--holds > 0)
      return;

   swap_signal_handlers(hold_signal, SIG_DFL);
   if (held_signal)
      raise(held_signal);
}
