// librdkafka uses C11 threads, which glibc implements where TSan cannot see them; it crashes at the
// first. Linked into the program, these take their place. glibc's two sets of types are alike.

#include <pthread.h>
#include <threads.h>

#include <cerrno>
#include <cstdint>
#include <memory>

namespace {

struct start {
  thrd_start_t function;
  void* argument;
};

int result_of(int error) {
  if (error == 0)
    return thrd_success;
  return error == ETIMEDOUT ? thrd_timedout : thrd_error;
}

pthread_mutex_t* native(mtx_t* mutex) {
  return reinterpret_cast<pthread_mutex_t*>(mutex);
}

pthread_cond_t* native(cnd_t* condition) {
  return reinterpret_cast<pthread_cond_t*>(condition);
}

void* run(void* given) {
  const start what = *std::unique_ptr<start>{static_cast<start*>(given)};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how a thread returns a number.
  return reinterpret_cast<void*>(static_cast<std::intptr_t>(what.function(what.argument)));
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved names.
extern "C" {

int thrd_create(thrd_t* thread, thrd_start_t function, void* argument) {
  return result_of(pthread_create(thread, nullptr, run, new start{function, argument}));
}

int thrd_join(thrd_t thread, int* status) {
  void* returned = nullptr;
  const int error = pthread_join(thread, &returned);
  if (status != nullptr)
    *status = static_cast<int>(reinterpret_cast<std::intptr_t>(returned));
  return result_of(error);
}

int thrd_detach(thrd_t thread) {
  return result_of(pthread_detach(thread));
}

int mtx_lock(mtx_t* mutex) {
  return result_of(pthread_mutex_lock(native(mutex)));
}

int mtx_unlock(mtx_t* mutex) {
  return result_of(pthread_mutex_unlock(native(mutex)));
}

void mtx_destroy(mtx_t* mutex) {
  pthread_mutex_destroy(native(mutex));
}

int cnd_wait(cnd_t* condition, mtx_t* mutex) {
  return result_of(pthread_cond_wait(native(condition), native(mutex)));
}

int cnd_timedwait(cnd_t* condition, mtx_t* mutex, const timespec* until) {
  return result_of(pthread_cond_timedwait(native(condition), native(mutex), until));
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
