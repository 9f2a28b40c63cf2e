// The result file's fields: for each type, `visit(name, member)` in the order of the file.
#pragma once

#include "app/record/names.hpp"
#include "app/record/saved_variant.hpp"

namespace photofinish {

// A field is named after its member, so that the two cannot drift apart.
// Any that a later release adds must be a std::optional, so that older files still open.
#define FIELD(member) visit(#member, value.member)

void fields(Estimate& value, auto& visit) {
  FIELD(median);
  FIELD(ci95);
}

void fields(Latency& value, auto& visit) {
  fields(static_cast<Estimate&>(value), visit);
  FIELD(p99);
  FIELD(samples);
  FIELD(turns);
}

void fields(Speedup& value, auto& visit) {
  FIELD(baseline);
  fields(static_cast<Estimate&>(value), visit);
  FIELD(tie);
  FIELD(undecided);
}

void fields(Warning& value, auto& visit) {
  FIELD(code);
  FIELD(message);
  FIELD(fix);
}

void fields(Turn& value, auto& visit) {
  FIELD(round);
  FIELD(sm_clock_mhz);
  FIELD(busy_threads);
  FIELD(samples_ns);
}

void fields(Ceiling& value, auto& visit) {
  FIELD(bound);
  FIELD(fraction);
  FIELD(peak_flop_per_s);
}

void fields(CacheUse& value, auto& visit) {
  FIELD(state);
  FIELD(buffer_sets);
  FIELD(rotation_bytes);
}

void fields(Route& value, auto& visit) {
  FIELD(host_memory);
  FIELD(end_to_end_ns);
  FIELD(end_to_end_speedup);
}

void fields(StageTime& value, auto& visit) {
  FIELD(name);
  FIELD(time_ns);
  FIELD(output_bytes);
}

void fields(Percentiles& value, auto& visit) {
  FIELD(median);
  FIELD(p99);
  FIELD(max);
}

void fields(Paced& value, auto& visit) {
  FIELD(fps);
  FIELD(latency_ns);
  FIELD(frames);
  FIELD(late_frames);
  FIELD(cpu_ns);
}

void fields(Streams& value, auto& visit) {
  FIELD(count);
  FIELD(paced);
}

void fields(Timing& value, auto& visit) {
  FIELD(iterations);
  FIELD(samples);
  FIELD(relative_error);
  FIELD(max_abs_error);
  FIELD(timer);
  FIELD(time_ns);
  FIELD(host_ns);
  FIELD(kernel_ns);
  FIELD(speedup);
  FIELD(stream_frames_per_s);
  FIELD(stages);
  FIELD(fused);
  FIELD(decode_ns);
  FIELD(paced);
  FIELD(streams);
  FIELD(frame_ns);
  FIELD(startup_ns);
  FIELD(impossible);
  FIELD(ceiling);
  FIELD(cache);
  FIELD(turns);
}

void fields(Launch& value, auto& visit) {
  FIELD(grid);
  FIELD(block);
  FIELD(registers);
  FIELD(shared_bytes);
  FIELD(local_bytes);
  FIELD(occupancy);
  FIELD(idle_lanes);
}

void fields(Tuning& value, auto& visit) {
  FIELD(kernel);
  FIELD(flags);
  FIELD(winner);
}

void fields(KernelInfo& value, auto& visit) {
  FIELD(file);
  FIELD(entry);
  FIELD(registers);
  FIELD(spill_bytes);
  FIELD(shared_bytes);
  FIELD(path);
  FIELD(call);
  FIELD(tuning);
  FIELD(launch_from);
  FIELD(limits);
}

void fields(Change& value, auto& visit) {
  FIELD(old);
  FIELD(time);
  FIELD(with_host);
  FIELD(gate);
}

void fields(Against& value, auto& visit) {
  FIELD(code);
  FIELD(limit_percent);
}

void fields(WarpAccess& value, auto& visit) {
  FIELD(space);
  FIELD(bytes);
  FIELD(lanes);
  FIELD(offsets);
}

void fields(Cause& value, auto& visit) {
  FIELD(cause);
  FIELD(where);
  FIELD(message);
  FIELD(fix);
  FIELD(cost_ns);
  FIELD(warp);
}

void fields(LineCounts& value, auto& visit) {
  FIELD(where);
  FIELD(space);
  FIELD(kind);
  FIELD(requests);
  FIELD(actual);
  FIELD(ideal);
}

void fields(Explanation& value, auto& visit) {
  FIELD(causes);
  FIELD(lines);
  FIELD(source);
  FIELD(done);
  FIELD(sampled);
  FIELD(not_counted);
}

void fields(ExplainedKernel& value, auto& visit) {
  FIELD(name);
  FIELD(launches);
  FIELD(total_ns);
  FIELD(time_ns);
  FIELD(grid);
  FIELD(block);
  FIELD(bytes);
  FIELD(ceiling);
  fields(static_cast<Explanation&>(value), visit);
}

void fields(ExplainedProgram& value, auto& visit) {
  FIELD(command);
  FIELD(exit_status);
  FIELD(kernels_ns);
  FIELD(caveats);
  FIELD(kernels);
}

void fields(SavedVariant& value, auto& visit) {
  FIELD(name);
  FIELD(side);
  FIELD(library);
  FIELD(block);
  FIELD(status);
  FIELD(reason);
  FIELD(skip);
  FIELD(note);
  FIELD(kernel);
  FIELD(launches);
  FIELD(old);
  FIELD(change);
  fields(value.explanation, visit);
  if (value.status != Status::ok) return;
  FIELD(end_to_end_ns);
  FIELD(end_to_end_speedup);
  FIELD(other_memory_end_to_end_ns);
  FIELD(other_memory_end_to_end_speedup);
  FIELD(routes);
  fields(value.timing ? *value.timing : value.timing.emplace(), visit);
}

void fields(Params& value, auto& visit) {
  FIELD(size);
  FIELD(resident);
  FIELD(cache);
  FIELD(host_memory);
  visit.others(value.values);
}

void fields(Work& value, auto& visit) {
  FIELD(flops);
  FIELD(bytes);
  FIELD(frames);
}

void fields(TransferTimes& value, auto& visit) {
  FIELD(host_memory);
  FIELD(upload_ns);
  FIELD(download_ns);
  FIELD(both_ways_ns);
}

void fields(Thumbnails& value, auto& visit) {
  FIELD(input);
  FIELD(output);
}

void fields(Frames& value, auto& visit) {
  FIELD(count);
  FIELD(found);
  FIELD(raced);
  FIELD(decode_ns);
  FIELD(threads);
  FIELD(decode_together_ns);
}

void fields(CaseResult& value, auto& visit) {
  FIELD(workload);
  FIELD(params);
  FIELD(image);
  FIELD(taps);
  FIELD(frames);
  FIELD(notes);
  FIELD(work);
  FIELD(cpu_copy_ns);
  FIELD(gpu_copy_ns);
  FIELD(cpu_yardstick_ns);
  FIELD(transfers);
  FIELD(warnings);
  std::vector<SavedVariant> saved;
  for (VariantResult& each : std::exchange(value.variants, {}))
    saved.push_back(to_saved(std::move(each), value.params.host_memory));
  visit("variants", saved);
  for (SavedVariant& each : saved) value.variants.push_back(from_saved(each, value.params.host_memory));
  FIELD(thumbnails);
}

void fields(Measurement& value, auto& visit) {
  FIELD(label);
  FIELD(value);
  FIELD(unit);
  FIELD(ci95);
}

void fields(PitfallResult& value, auto& visit) {
  FIELD(name);
  FIELD(verdict);
  FIELD(reason);
  FIELD(symptom);
  FIELD(why);
  FIELD(wrong_code);
  FIELD(right_code);
  FIELD(rule);
  FIELD(factor);
  FIELD(note);
  FIELD(measurements);
}

void fields(PartTimes& value, auto& visit) {
  for (std::size_t i = 0; i < value.ns.size(); ++i) visit(names_of(Part{}).at(i), value.ns.at(i));
}

void fields(Track& value, auto& visit) {
  FIELD(part);
  FIELD(stretches_ns);
}

void fields(KernelTime& value, auto& visit) {
  FIELD(name);
  FIELD(count);
  FIELD(mean_ns);
  FIELD(library);
}

void fields(TimedInterval& value, auto& visit) {
  FIELD(start);
  FIELD(stop);
  FIELD(called_from);
  FIELD(timer);
  FIELD(count);
  FIELD(reading_ns);
  FIELD(reading_range_ns);
  FIELD(gpu_ns);
  FIELD(guessed);
  FIELD(parts_ns);
  FIELD(kernels);
  FIELD(repeats_ns);
  FIELD(libraries);
}

void fields(CloseUp& value, auto& visit) {
  FIELD(reading_ns);
  FIELD(timeline);
}

void fields(SourceLine& value, auto& visit) {
  FIELD(where);
  FIELD(text);
  FIELD(at_fault);
}

void fields(CheckFinding& value, auto& visit) {
  FIELD(pitfall);
  FIELD(level);
  FIELD(where);
  FIELD(message);
  FIELD(fix);
  FIELD(close_up);
  FIELD(source);
}

void fields(ProgramCheck& value, auto& visit) {
  FIELD(command);
  FIELD(exit_status);
  FIELD(watched);
  FIELD(conclusive);
  FIELD(caveats);
  FIELD(intervals);
  FIELD(findings);
  FIELD(run_ns);
  FIELD(gpu_idle_ns);
  FIELD(parts_ns);
  FIELD(kernels);
  FIELD(libraries);
  FIELD(timeline);
}

void fields(Peaks& value, auto& visit) {
  FIELD(fma_flop_per_s);
  FIELD(fp64_flop_per_s);
  FIELD(tensor_flop_per_s);
  FIELD(empty_call_ns);
}

void fields(CpuInfo& value, auto& visit) {
  FIELD(model);
  FIELD(threads);
  FIELD(threads_allowed);
  FIELD(simd);
  FIELD(virtual_machine);
  FIELD(cache_bytes);
  FIELD(peaks);
}

void fields(GpuInfo& value, auto& visit) {
  FIELD(device);
  FIELD(name);
  FIELD(compute_capability);
  FIELD(code_path);
  FIELD(driver);
  FIELD(multiprocessors);
  FIELD(max_block_threads);
  FIELD(max_multiprocessor_threads);
  FIELD(multiprocessor_registers);
  FIELD(block_shared_bytes);
  FIELD(multiprocessor_shared_bytes);
  FIELD(memory_bytes);
  FIELD(cache_bytes);
  FIELD(memory_bus_bits);
  FIELD(max_sm_clock_mhz);
  FIELD(memory_clock_mhz);
  FIELD(context_ns);
  FIELD(timer_overhead_ns);
  FIELD(integrated);
  FIELD(peaks);
}

void fields(BuildInfo& value, auto& visit) {
  FIELD(version);
  FIELD(commit);
  FIELD(type);
  FIELD(compiler);
  FIELD(flags);
  FIELD(toolkit);
  FIELD(gpu_architectures);
}

void fields(Machine& value, auto& visit) {
  FIELD(cpu);
  FIELD(gpu);
  FIELD(no_gpu_reason);
  FIELD(libraries);
  FIELD(build);
}

void fields(Record& value, auto& visit) {
  FIELD(complete);
  FIELD(profiled);
  FIELD(ranked);
  FIELD(against);
  FIELD(started_utc);
  FIELD(seed);
  FIELD(machine);
  FIELD(warnings);
  FIELD(cases);
  FIELD(pitfalls);
  FIELD(check);
  FIELD(explain);
}

#undef FIELD

}  // namespace photofinish
