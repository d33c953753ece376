#include "forces.cuh"
#include "ranks.cuh"

// `sampled` is the shape of the sample of cells. `means` is room for each, and `differences` for each pair
// of them along each axis.
template <int D>
__global__ void force_noise(const float* values, const Byte* bins, const bool* mask, const Byte* labels,
                            const double* moments, float* noise, float* means, float* differences,
                            Index* scratch, Index entries, Shape<D> shape, Shape<D> factors, Shape<D> sampled,
                            float floor, float least, float stray) {
    const int pairs = int(ceiling_quotient(sampled.size(), 2));
    select_image(bins ? entries : shape.size(), values);
    select_image(shape.size(), bins, mask, labels);
    select_image(8, moments);
    select_image(1, noise);
    select_image(sampled.size(), means);
    select_image(D * pairs, differences);
    volatile float* found = means;
    const float gap = -contrast_in(moments, 1, 0);
    const NoiseSample<D> sample = {Tiling<D>(shape, factors), sampled, mask, labels, gap};
    Force{values, bins, entries}.resolve([&](auto force_at) {
        for (Index cell : grid_share(sampled.size())) found[cell] = sample.mean(cell, force_at);
    });
    if (!is_last_block(scratch)) return;

    ROLLED for (int axis = 0; axis < D; ++axis) {
        for (int pair : block_share(pairs))
            differences[axis * pairs + pair] = sample.difference(found, axis, pair);
    }
    __syncthreads();
    const float median = quantile(differences, D * pairs, 0.5f);
    float strongest = bins ? 0 : stray;
    ROLLED for (int bin : block_share(bins ? int(entries) : 0)) strongest =
        greater(strongest, fabsf(values[bin]));
    strongest = block_reduce(strongest, Maximum());
    if (strongest < stray) least *= strongest / stray;
    least = greater(least, floor * fabsf(gap));
    if (threadIdx.x == 0) *noise = noise_deviation(median, factors.size(), least);
}
