/* SPDX-License-Identifier: MIT */

#include "guard.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fail.h"

/* Wide enough for a compressed file of a slow format. docs/command.md states them. */
#define BASE_MEMORY_B        (256ull << 20)
#define MEMORY_FOR_EACH_BYTE 1000
#define BASE_US              1500000
#define US_FOR_EACH_BYTE     20

/* On the clock, for a library that waits for a file, and for a busy machine. */
#define WAITING_FACTOR 40

#define EXIT_REFUSED 3

static bool inside;

/* Before the handlers that the process inherited, which may wait for threads that it lacks. */
static void
leave(void)
{
   _exit(EXIT_REFUSED);
}

/* What RLIMIT_DATA counts is the sixth number there, in pages. */
static uint64_t
data_in_use_B(void)
{
   static const char path[] = "/proc/self/statm";
   FILE *statm = fopen(path, "r");
   uint64_t pages;

   if (!statm || fscanf(statm, "%*u %*u %*u %*u %*u %" SCNu64, &pages) != 1)
      fail("%s: cannot be read", path);
   fclose(statm);
   return pages * getpagesize();
}

void
guard_allow(size_t size_B)
{
   if (!inside)
      return;

   const uint64_t us = BASE_US + US_FOR_EACH_BYTE * size_B;
   setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {us / 1000000, us % 1000000}}, NULL);
   alarm(WAITING_FACTOR * us / 1000000);

   struct rlimit limit;
   getrlimit(RLIMIT_DATA, &limit);
   limit.rlim_cur =
      MIN2(limit.rlim_max, data_in_use_B() + BASE_MEMORY_B + MEMORY_FOR_EACH_BYTE * size_B);
   setrlimit(RLIMIT_DATA, &limit);
}

static void
enter(int log, size_t size_B)
{
   sigset_t none;

   inside = true;
   sigemptyset(&none);
   sigprocmask(SIG_SETMASK, &none, NULL);
   prctl(PR_SET_PDEATHSIG, SIGKILL);
   setrlimit(RLIMIT_CORE, &(struct rlimit){0});
   dup2(log, STDOUT_FILENO);
   dup2(log, STDERR_FILENO);
   atexit(leave);
   guard_allow(size_B);
}

/* Of what the process printed, only the message of its fail() is for the user. */
static _Noreturn void
explain(const char *path, int status, int log)
{
   char tail[8192] = "";
   const off_t start = MAX2(lseek(log, 0, SEEK_END) - (off_t)sizeof(tail) + 1, 0);
   const char *message = pread(log, tail, sizeof(tail) - 1, start) > 0 ? strstr(tail, "grl: ") : 0;
   const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
   const bool starved = strstr(tail, "bad_alloc") || strstr(tail, "out of memory");

   if (message && !starved && WIFEXITED(status) && WEXITSTATUS(status) == EXIT_REFUSED)
      fail("%.*s", (int)strlen(message + strlen("grl: ")) - 1, message + strlen("grl: "));

   fail("%s: the library that reads it %s; is it damaged, or do its nodes loop or nest too deep?",
        path,
        starved                                  ? "took too much memory"
        : signal == SIGPROF || signal == SIGALRM ? "took too long"
                                                 : "crashed");
}

struct guard
guard_start(const char *path, size_t size_B, void *owner)
{
   const int results = memfd_create("results", 0), log = memfd_create("log", 0);
   int status = 0;

   /* If it is ignored, as a parent may leave it, no status can be had. */
   signal(SIGCHLD, SIG_DFL);
   fflush(NULL);
   const pid_t child = results < 0 || log < 0 ? -1 : fork();

   if (child == 0)
      enter(log, size_B);
   else if (child < 0 || waitpid(child, &status, 0) < 0)
      fail("%s: cannot start its reader: %s", path, strerror(errno));
   else if (status != 0)
      explain(path, status, log);

   close(log);
   lseek(results, 0, SEEK_SET);
   return (struct guard){inside, allocated(fdopen(results, inside ? "w" : "r")), owner};
}

static void
transfer(struct guard *guard, void *data, size_t size_B)
{
   if (size_B && !(guard->inside ? fwrite(data, size_B, 1, guard->results)
                                 : fread(data, size_B, 1, guard->results)))
      fail("cannot hand on a reader's results: %s", strerror(errno));
}

void
guard_transfer_array(struct guard *guard, struct util_dynarray *array)
{
   transfer(guard, &array->size, sizeof(array->size));
   if (!guard->inside) {
      array->mem_ctx = guard->owner;
      array->capacity = array->size;
      array->data = allocated(ralloc_size(guard->owner, array->size));
   }
   transfer(guard, array->data, array->size);
}

void
guard_end(struct guard *guard)
{
   if (fclose(guard->results) != 0)
      fail("cannot hand on a reader's results: %s", strerror(errno));
   if (guard->inside)
      _exit(EXIT_SUCCESS);
}
