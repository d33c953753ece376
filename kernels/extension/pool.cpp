// Helper threads that every caller shares. OpenMP's would not survive a fork, and would multiply with
// callers.
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "pool.h"

namespace {

// Kernels follow each other closely, and waking a thread that sleeps takes longer than many of them do.
constexpr std::chrono::microseconds WAKEFULNESS(100);

template <class IsDone>
void spin_until(IsDone is_done) {
    const auto deadline = std::chrono::steady_clock::now() + WAKEFULNESS;
    while (!is_done() && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
}

struct Job {
    int parts, threads;
    void (*work)(void*, int);
    void* context;
    std::atomic<int> next_part{0}, helpers{0};
    std::atomic<bool> has_failed{false};
    std::exception_ptr failure{};

    bool has_parts_left() const { return next_part < parts; }

    void run_next_part() {
        try {
            if (const int part = next_part++; part < parts) work(context, part);
        } catch (...) {
            if (!has_failed.exchange(true)) failure = std::current_exception();
        }
    }
};

class Pool {
   public:
    std::atomic<int> threads_at_work{0};

    void run(Job& job) {
        post(job);
        while (job.has_parts_left()) job.run_next_part();
        spin_until([&] { return job.helpers == 0; });
        std::unique_lock lock(mutex);
        jobs.erase(std::find(jobs.begin(), jobs.end(), &job));
        helper_left.wait(lock, [&] { return job.helpers == 0; });
    }

   private:
    std::mutex mutex;
    std::condition_variable job_posted, helper_left;
    std::vector<Job*> jobs;
    std::atomic<unsigned> jobs_posted{0};
    int helper_count = 0;

    void post(Job& job) {
        const int wanted = std::min(job.parts - 1, job.threads - threads_at_work);
        {
            const std::lock_guard lock(mutex);
            hire(wanted);
            jobs.push_back(&job);
        }
        ++jobs_posted;
        for (int helper = 0; helper < wanted; ++helper) job_posted.notify_one();
    }

    void hire(int wanted) {
        try {
            for (; helper_count < wanted; ++helper_count) std::thread([this] { help(); }).detach();
        } catch (const std::system_error&) {
            // The process may start no more threads. Those that it has do all the work.
        }
    }

    Job* job_in_need() const {
        for (Job* job : jobs) {
            if (job->has_parts_left() && threads_at_work < job->threads) return job;
        }
        return nullptr;
    }

    [[noreturn]] void help() {
        for (;;) {
            Job* job;
            std::unique_lock lock(mutex);
            job_posted.wait(lock, [&] { return (job = job_in_need()) != nullptr; });
            const unsigned seen = jobs_posted;
            ++job->helpers;
            ++threads_at_work;
            lock.unlock();

            // It gives way to callers that have arrived since.
            while (job->has_parts_left() && threads_at_work <= job->threads) job->run_next_part();

            lock.lock();
            --threads_at_work;
            --job->helpers;
            lock.unlock();
            helper_left.notify_all();
            spin_until([&] { return jobs_posted != seen; });
        }
    }
};

// Never destroyed, since its threads outlive the interpreter. A forked child has none of them, and may have
// inherited a locked mutex, so it starts afresh.
Pool* pool = new Pool;
[[maybe_unused]] const int fork_handler = pthread_atfork(nullptr, nullptr, [] { pool = new Pool; });

}  // namespace

AtWork::AtWork() { ++pool->threads_at_work; }

AtWork::~AtWork() { --pool->threads_at_work; }

void run_parts(int parts, int threads, void (*work)(void*, int), void* context) {
    if (parts <= 1 || threads == 1) {
        for (int part = 0; part < parts; ++part) work(context, part);
        return;
    }
    Job job{parts, threads, work, context};
    pool->run(job);
    if (job.failure) std::rethrow_exception(job.failure);
}
