#include "confinement.cuh"
#include "patches.cuh"
#include "solvers.cuh"
#include "streams.cuh"
#include "survey.cuh"

// A patch's rim is wrong, and each step spreads that one pixel further into the halo.
template <int D>
constexpr int STEPS_IN_A_PASS = D == 2 ? 5 : 1;
template <int D>  // As in relaxation.py.
using PixelPatch = Patch<D, STEPS_IN_A_PASS<D>, D == 2 ? 1 : 8, D == 2 ? 32 : 8, D == 2 ? 40 : 16>;

// Calls visit(k, slot) for this thread's slots. Unrolled, so that arrays indexed by k stay in registers.
template <int D, class Visit>
__device__ void for_own_slots(Visit visit) {
#pragma unroll
    for (int k = 0; k < PixelPatch<D>::SLOTS / THREADS; ++k) visit(k, k * THREADS + int(threadIdx.x));
}

// A number for each face of a patch, and one for each pixel. The rim's neighbours may be anything, so the
// ends are padded and no slot needs a test.
template <int D>
struct Board {
    static constexpr int SLOTS = PixelPatch<D>::SLOTS, PADDING = PixelPatch<D>::stride(0);

    float values[(D + 1) * SLOTS + 2 * PADDING];

    __device__ float& at_face(int axis, int slot) { return values[PADDING + axis * SLOTS + slot]; }
    __device__ float& at_pixel(int slot) { return at_face(D, slot); }
};

// Only what neighbours read passes through the board: the flux and the extrapolation.
template <int D>
__device__ void take_step(Relaxed<D>* own, Board<D>& board) {
    using Pixels = PixelPatch<D>;
    for_own_slots<D>([&](int k, int slot) {
        for (int axis = 0; axis < D; ++axis) board.at_face(axis, slot) = own[k].flux(axis);
    });
    __syncthreads();
    for_own_slots<D>([&](int k, int slot) {
        PerAxis<D> inflow;
        for (int axis = 0; axis < D; ++axis) inflow[axis] = board.at_face(axis, slot - Pixels::stride(axis));
        board.at_pixel(slot) = own[k].descend(inflow);
    });
    __syncthreads();
    for_own_slots<D>([&](int k, int slot) {
        PerAxis<D> rise;
        for (int axis = 0; axis < D; ++axis)
            rise[axis] = board.at_pixel(slot + Pixels::stride(axis)) - board.at_pixel(slot);
        own[k].ascend(rise);
    });
}

// It lies in shared memory, so that nothing that follows from it is kept in a register through the steps.
template <int D>
struct Relaxation {
    Shape<D> shape;
    Index size;
    Faces<D> faces;
    const float* force;
    float* states[2];  // Each is u and then the dual.
    const Byte* contacts;
    bool* moved;
    float balance;

    // From one state to the other, since other blocks read this one's core. Only what can change passes
    // between the two: a free pixel's u, and the dual of one that steers.
    __device__ void take_steps(Index number, int from, int steps) const {
        constexpr int OWN = PixelPatch<D>::SLOTS / THREADS;
        __shared__ Board<D> board;
        __shared__ Placed<PixelPatch<D>> patch;
        __shared__ Byte contacts_at[PixelPatch<D>::SLOTS];
        if (threadIdx.x == 0) patch = {shape, number};
        __syncthreads();

        Relaxed<D> own[OWN];
        // In three rounds, so that the loads of each are under way together. Most pixels do not steer.
        for_own_slots<D>([&](int k, int slot) {
            const bool exists = patch.holds(slot);
            contacts_at[slot] = exists ? contacts[patch.index(slot)] : 0;
            own[k] = {held_to_side(0, exists ? faces.labels[patch.index(slot)] : Byte(IGNORED))};
        });
        for_own_slots<D>([&](int k, int slot) { load(own[k], patch.index(slot), from, contacts_at[slot]); });
        __syncthreads();  // Only so that the compiler keeps no index in a register.
        for_own_slots<D>([&](int k, int slot) { prepare(own[k], patch.index(slot), contacts_at[slot]); });
        ROLLED for (int step = 0; step < steps; ++step) take_step(own, board);

        __syncthreads();
        for_own_slots<D>([&](int k, int slot) {
            board.at_pixel(slot) = own[k].u;
            for (int axis = 0; axis < D; ++axis) board.at_face(axis, slot) = own[k].dual[axis];
        });
        __syncthreads();
        ROLLED for (int number : block_share(PixelPatch<D>::CORE_SLOTS)) {
            const int slot = PixelPatch<D>::core_slot(number);
            if (!has(contacts_at[slot], STEERS)) continue;
            const Index i = patch.index(slot);
            if (has(contacts_at[slot], IS_FREE))
                moved[i] = is_inside(states[!from][i] = board.at_pixel(slot));
            for (int axis = 0; axis < D; ++axis) dual(!from, axis)[i] = board.at_face(axis, slot);
        }
    }

    __device__ float* dual(int state, int axis) const { return states[state] + (1 + axis) * size; }

    __device__ void load(Relaxed<D>& state, Index i, int from, Byte own_contacts) const {
        const bool is_free = has(own_contacts, IS_FREE), steers = has(own_contacts, STEERS);
        state.u = is_free ? states[from][i] : state.u;
        state.force = is_free ? force[i] : 0.0f;
        for (int axis = 0; axis < D; ++axis) state.dual[axis] = steers ? dual(from, axis)[i] : 0.0f;
    }

    __device__ void prepare(Relaxed<D>& state, Index i, Byte own_contacts) const {
        if (!has(own_contacts, STEERS)) return;
        Point<D> like;  // All that counts of its place is which faces it has before it.
        for (int axis = 0; axis < D; ++axis) like[axis] = has(own_contacts, Contact(OPEN_BEFORE + axis));
        state.prepare({shape, i, like}, own_contacts, state.force, faces, balance);
    }
};

// Lists the patches in which a pixel steers. It looks at every pixel, and apart from the steps it needs
// fewer registers, so that more blocks run at once.
// `relaxed` is u and then the dual. `notes` is room for three bytes a pixel, and `active` for each patch's
// number, their count, and whether each is listed.
template <int D>
__global__ void list_patches(const bool* mask, const float* force, const Byte* labels,
                             const double* last_tally, bool* moved, float* relaxed, Byte* notes,
                             Index* active, Index* scratch, Shape<D> shape, float strong, float grip,
                             bool is_close, double tolerance, bool is_fresh) {
    const Index size = shape.size(), patches = PixelPatch<D>::layout(shape).size();
    select_image(size, mask, force, labels, moved);
    select_image(TALLY_TERMS, last_tally);
    select_image((1 + D) * size, relaxed);
    select_image(3 * size, notes);
    select_image(2 * patches + 1, active);
    if (last_tally && is_at_rest(last_tally, tolerance)) {
        map_pixels(size, moved, [](Index, bool inside) { return inside; }, mask);
        if (blockIdx.x == 0 && threadIdx.x == 0) active[patches] = 0;
        return;
    }

    Phases phases(scratch);
    const Tiles<D> tiles(shape, is_close);
    Byte* const near = notes + 2 * size;
    Index* const is_listed = active + patches + 1;
    constexpr int CLEARED_IN_A_JOB = 32 * THREADS;
    const Index marks = tiles.layout.size();  // Tiles outnumber patches.
    phases.run(ceiling_quotient(marks, CLEARED_IN_A_JOB), [&](Index job) {
        ROLLED for (int k :
                    block_share(int(lesser(marks - job * CLEARED_IN_A_JOB, Index(CLEARED_IN_A_JOB))))) {
            const Index i = job * CLEARED_IN_A_JOB + k;
            near[i] = false;
            if (i < patches) is_listed[i] = false;
        }
    });
    if (strong < infinity()) {
        confine(phases, mask, force, labels, near, notes + size, shape, tiles, strong, grip);
        labels = notes + size;
    }
    Index last = -1;
    const auto enlist = [&](Point<D> point) {
        const Index number = PixelPatch<D>::holding(shape, point);
        if (number == last) return;
        last = number;
        if (!static_cast<volatile Index*>(is_listed)[number] && !atomicMax(&is_listed[number], Index(1)))
            active[phases.enlist()] = number;
    };
    const Survey<D> survey = {mask, labels, moved, relaxed, notes, is_fresh};
    sweep_runs(phases, shape, [&](RowRun<D> run) { survey.take(run, enlist); });
    phases.end(&active[patches]);
}

// Three blocks then share a multiprocessor. Older compilers than CUDA 12.4's have no such limit.
#if defined(__CUDACC__) && 100 * __CUDACC_VER_MAJOR__ + __CUDACC_VER_MINOR__ >= 1204
#define FEW_REGISTERS __maxnreg__(80)
#else
#define FEW_REGISTERS
#endif

// One launch, whatever the steps, on what list_patches has left. `spare` is as large as `relaxed`.
template <int D>
__global__ void FEW_REGISTERS primal_dual(const float* force, const float* shares, const Byte* labels,
                                          const Byte* notes, const Index* active, bool* moved, float* relaxed,
                                          float* spare, Index* scratch, Shape<D> shape, PerAxis<D> weights,
                                          int steps, float balance, bool is_confined) {
    const Index size = shape.size(), patches = PixelPatch<D>::layout(shape).size();
    select_image(size, force, labels, moved);
    select_image(D * size, shares);
    select_image((1 + D) * size, relaxed, spare);
    select_image(3 * size, notes);
    select_image(2 * patches + 1, active);
    const Index count = active[patches];
    if (count == 0) return;

    __shared__ Relaxation<D> relaxation;
    const Faces<D> faces = {weights, shares, is_confined ? notes + size : labels};
    if (threadIdx.x == 0) relaxation = {shape, size, faces, force, {relaxed, spare}, notes, moved, balance};
    Phases phases(scratch);

    // An even number of passes ends where it began.
    const int passes = 2 * (1 + (steps - 1) / (2 * STEPS_IN_A_PASS<D>));
    ROLLED for (int pass = 0; pass < passes; ++pass) {
        phases.run(count,
                   [&](Index job) { relaxation.take_steps(active[job], pass % 2, (steps + pass) / passes); });
    }
    phases.end();
}
