#include "confinement.cuh"
#include "solvers.cuh"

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

// Calls visit(pixel, slot) for this thread's share of a patch's core.
template <int D, class Visit>
__device__ void for_own_core(PixelPatch<D> patch, Shape<D> shape, Visit visit) {
    ROLLED for (int number : block_share(PixelPatch<D>::CORE_SLOTS)) {
        const int slot = patch.core_slot(number);
        if (shape.contains(patch.point(slot))) visit(Pixel<D>(shape, patch.point(slot)), slot);
    }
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
        __shared__ PixelPatch<D> patch;
        __shared__ Byte contacts_at[PixelPatch<D>::SLOTS];
        if (threadIdx.x == 0) patch = {shape, number};
        __syncthreads();

        Relaxed<D> own[OWN];
        for_own_slots<D>([&](int k, int slot) {
            const Point<D> point = patch.point(slot);
            own[k] = shape.contains(point) ? load({shape, point}, from, contacts_at[slot]) : Relaxed<D>{};
        });
        ROLLED for (int step = 0; step < steps; ++step) take_step(own, board);

        __syncthreads();
        for_own_slots<D>([&](int k, int slot) {
            board.at_pixel(slot) = own[k].u;
            for (int axis = 0; axis < D; ++axis) board.at_face(axis, slot) = own[k].dual[axis];
        });
        __syncthreads();
        for_own_core<D>(patch, shape, [&](Pixel<D> pixel, int slot) {
            const Index i = pixel.index;
            const Byte own_contacts = contacts_at[slot];
            if (has(own_contacts, IS_FREE)) moved[i] = is_inside(states[!from][i] = board.at_pixel(slot));
            for (int axis = 0; has(own_contacts, STEERS) && axis < D; ++axis)
                dual(!from)[pixel.face_after(axis)] = board.at_face(axis, slot);
        });
    }

    __device__ float* dual(int state) const { return states[state] + shape.size(); }

    __device__ Relaxed<D> load(Pixel<D> pixel, int from, Byte& kept_contacts) const {
        const Index i = pixel.index;
        const Byte own_contacts = contacts[i];
        Relaxed<D> state = {held_to_side(states[from][i], faces.labels[i])};
        for (int axis = 0; axis < D; ++axis) state.dual[axis] = dual(from)[pixel.face_after(axis)];
        if (!has(own_contacts, STEERS)) state.dual = {};
        state.prepare(pixel, own_contacts, force[i], faces, balance);
        kept_contacts = own_contacts;
        return state;
    }
};

// Puts a patch's bound pixels on their side and notes all contacts. Returns whether any pixel steers.
template <int D>
__device__ bool survey(PixelPatch<D> patch, Shape<D> shape, const Byte* labels, const bool* first_mask,
                       bool* moved, float* relaxed, Byte* contacts) {
    bool moves = false;
    for_own_core<D>(patch, shape, [&](Pixel<D> pixel, int) {
        const Index i = pixel.index;
        const Byte label = labels[i];
        const bool was_inside = first_mask && first_mask[i];
        moves |= has(contacts[i] = contacts_of(pixel, labels), STEERS);
        if (label != FREE) moved[i] = label == OBJECT;
        if (label != FREE || first_mask) relaxed[i] = held_to_side(was_inside, label);
        for (int axis = 0; first_mask && axis < D; ++axis) relaxed[shape.size() + pixel.face_after(axis)] = 0;
    });
    return __syncthreads_or(moves);
}

// Lists the patches in which a pixel steers. It looks at every pixel, and apart from the steps it needs
// half the registers in 2D, so that more blocks run at once.
// `relaxed` is u and then the dual. `notes` is room for two bytes a pixel, and `active` for each patch's
// number and then their count.
template <int D>
__global__ void list_patches(const bool* mask, const float* force, const Byte* labels,
                             const double* last_tally, bool* moved, float* relaxed, Byte* notes,
                             Index* active, Index* scratch, Shape<D> shape, float strong, float grip,
                             bool is_close, double tolerance, bool is_fresh) {
    const Index size = shape.size(), patches = PixelPatch<D>::layout(shape).size();
    select_image(size, mask, force, labels, moved);
    select_image(TALLY_TERMS, last_tally);
    select_image((1 + D) * size, relaxed);
    select_image(2 * size, notes);
    select_image(patches + 1, active);
    if (last_tally && is_at_rest(last_tally, tolerance)) {
        ROLLED for (Index i : grid_share(size)) moved[i] = mask[i];
        if (blockIdx.x == 0 && threadIdx.x == 0) active[patches] = 0;
        return;
    }

    Phases phases(scratch);
    if (strong < infinity()) {
        confine(phases, mask, force, labels, notes, notes + size, shape, strong, grip, is_close);
        labels = notes + size;
    }
    phases.run(patches, [&](Index number) {
        const bool moves =
            survey<D>({shape, number}, shape, labels, is_fresh ? mask : nullptr, moved, relaxed, notes);
        if (moves && threadIdx.x == 0) active[phases.enlist()] = number;
    });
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
    select_image(2 * size, notes);
    select_image(patches + 1, active);
    const Index count = active[patches];
    if (count == 0) return;

    __shared__ Relaxation<D> relaxation;
    const Faces<D> faces = {weights, shares, is_confined ? notes + size : labels};
    if (threadIdx.x == 0) relaxation = {shape, faces, force, {relaxed, spare}, notes, moved, balance};
    Phases phases(scratch);

    // An even number of passes ends where it began.
    const int passes = 2 * (1 + (steps - 1) / (2 * STEPS_IN_A_PASS<D>));
    ROLLED for (int pass = 0; pass < passes; ++pass) {
        phases.run(count,
                   [&](Index job) { relaxation.take_steps(active[job], pass % 2, (steps + pass) / passes); });
    }
    phases.end();
}
