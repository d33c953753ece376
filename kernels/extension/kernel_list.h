// Every kernel that the extension holds, by the template parameters that it has.
// clang-format off
// components.cu
PLAIN(plant_roots), FOR_AXES(unite_neighbours), PLAIN(point_at_roots),
PLAIN(mark_touched), PLAIN(keep_marked),
// contrasts.cu
FOR_AXES(despike), FOR_AXES(blur), FOR_AXES(peak_sums), FOR_AXES(peak_threshold),
FOR_AXES(edges), FOR_AXES(profile_terms), PLAIN(add_profile), PLAIN(float_histogram),
// densities.cu
PLAIN(quantise), PLAIN(nearest_word), FOR_AXES(update_histograms), FOR_AXES(block_histograms), PLAIN(speeds),
// forces.cu
FOR_AXES(force_noise),
// gaussians.cu
PLAIN(fit_gaussians), PLAIN(log_ratio), PLAIN(ambiguous_region),
PLAIN(count_component_sides), PLAIN(claim_slots), PLAIN(add_component_moments), PLAIN(fit_components),
PLAIN(component_log_ratio),
// geodesics.cu
FOR_AXES(typical_steps), FOR_AXES(edge_shares), FOR_AXES(geodesic_sweeps),
// grids.cu
FOR_AXES(pool), FOR_AXES(pool_labels), FOR_AXES(expand), FOR_AXES(pick),
// images.cu
FOR_REALS(ignore_non_finite), FOR_AXES_AND_REALS(gather), FOR_AXES_AND_REALS(supported_extremes),
FOR_REALS(mix), PLAIN(correlate),
// level_sets.cu
FOR_AXES(level_set_step), FOR_AXES(measure_front),
FOR_AXES(sweep_from_front), PLAIN(sign_distances),
// objects.cu
FOR_AXES(step_uphill), PLAIN(point_at_summits), FOR_AXES(find_passes), FOR_AXES(add_shapes),
FOR_REALS(find_ranges), FOR_REALS(add_intensities), PLAIN(read_intensities),
// regions.cu
PLAIN(price_levels), FOR_AXES(rivals), FOR_AXES(fusion), PLAIN(add_choices),
// solvers.cu
PLAIN(sign_step),
// windows.cu
FOR_AXES(side_sums), FOR_AXES(local_mean_force), PLAIN(fit_windows), FOR_AXES(local_log_ratio),
FOR_AXES(find_rim), FOR_AXES(level_rim),
// cpu/boxes.cu
PLAIN(box_passes), PLAIN(narrow_box_passes),
// cpu/distances.cu
PLAIN(scan_distances), PLAIN(spread_distances),
// cpu/lattices.cu
FOR_AXES(flatten),
// cpu/relaxation.cu
FOR_AXES(primal_dual),
// cpu/sums.cu
FOR_AXES(histograms), PLAIN(moments_by_chunk), FOR_AXES(tally),
// cpu/tiles.cu
FOR_AXES(stir_tiles), FOR_AXES(bind_calm_tiles),
