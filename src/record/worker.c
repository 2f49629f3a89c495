#include "record/worker.h"

#include <errno.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/syscall.h>

/*
 * Among hundreds of busy threads, an ordinary one waits longer for its turn than the rings last. Anyone may ask for
 * a short time slice, which from Linux 6.12 on brings that turn forward; a higher priority takes privilege.
 */
static void ask_for_prompt_turns(void)
{
	struct {
		uint32_t size, policy;
		uint64_t flags;
		int32_t nice;
		uint32_t priority;
		uint64_t slice_ns, deadline, period;
	} request = { .size = sizeof(request), .policy = SCHED_OTHER, .nice = PRIO_MIN, .slice_ns = 100000 };
	if (sched_getscheduler(0) != SCHED_OTHER || syscall(SYS_sched_setattr, 0, &request, 0) == 0)
		return;
	request.nice = getpriority(PRIO_PROCESS, 0);
	syscall(SYS_sched_setattr, 0, &request, 0);
}

static void *begin(void *context)
{
	struct cairn_worker *worker = context;
	ask_for_prompt_turns();
	pthread_setname_np(pthread_self(), worker->name);
	worker->run(worker->context);
	return NULL;
}

struct cairn_error *cairn_worker_start(struct cairn_worker *worker, const char *name, void (*run)(void *context),
				       void *context)
{
	*worker = (struct cairn_worker){ eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), .name = name, .run = run,
					 .context = context };
	if (worker->wake_fd < 0)
		return cairn_error_errno(CAIRN_ERROR_SYSTEM, "cannot start a thread");
	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	int reason = pthread_create(&worker->thread, NULL, begin, worker);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	worker->running = !reason;
	if (!reason)
		return NULL;
	close(worker->wake_fd);
	errno = reason;
	return cairn_error_errno(CAIRN_ERROR_SYSTEM, "cannot start a thread");
}

void cairn_worker_wake(const struct cairn_worker *worker)
{
	if (worker->running)
		eventfd_write(worker->wake_fd, 1);
}

void cairn_worker_stop(struct cairn_worker *worker)
{
	if (!worker->running)
		return;
	worker->stopping = true;
	cairn_worker_wake(worker);
	pthread_join(worker->thread, NULL);
	close(worker->wake_fd);
	worker->running = false;
}
