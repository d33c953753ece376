#pragma once

// Calls work(context, part) for each part, and rethrows the first exception that one throws.
// The caller works too, and gets help only while fewer than `threads` threads are running kernels.
void run_parts(int parts, int threads, void (*work)(void* context, int part), void* context);

// Counts its thread among those that are running kernels.
struct AtWork {
    AtWork();
    AtWork(const AtWork&) = delete;
    ~AtWork();
};
