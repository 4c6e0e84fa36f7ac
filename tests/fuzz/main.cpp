// libFuzzer's way into the readers; scripts/fuzz runs it.
#include <sys/time.h>

#include <csignal>
#include <cstdlib>
#include <ctime>
#include <map>

#include "formats/core/errors.hpp"
#include "formats/file.hpp"
#include "kernels/parallel/parallel.hpp"
#include "mutations.hpp"
#include "reader.hpp"

extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t most);

namespace sim::test {
namespace {

/// Time is the processor's, so that a busy machine neither shortens the search nor looks like a hang.
constexpr int longest_read_seconds = 10;

const std::map<std::string, Reader (*)()> reader_makers{{"json", json_reader},
                                                        {"obj", obj_reader},
                                                        {"stl", stl_reader},
                                                        {"ply", ply_reader},
                                                        {"gltf", gltf_reader},
                                                        {"csv", csv_reader},
                                                        {"wkt", wkt_reader},
                                                        {"geojson", geojson_reader},
                                                        {"dxf", dxf_reader},
                                                        {"bvh", bvh_reader},
                                                        {"image", image_reader},
                                                        {"scene", scene_reader},
                                                        {"asset", asset_reader},
                                                        {"flags", flags_reader},
                                                        {"checkpoint", checkpoint_reader},
                                                        {"run_folder", run_folder_reader}};

Reader chosen;
std::clock_t end_of_search = 0;

std::string environment(const std::string& name) {
    const char* value = std::getenv(name.c_str());
    if (value == nullptr) throw std::invalid_argument(name + " is not set; use scripts/fuzz");
    return value;
}

/// The corpus is a folder with the reader's name.
void start() {
    const std::filesystem::path corpus = environment("SIM_FUZZ_CORPUS");
    const auto maker = reader_makers.find(corpus.filename());
    if (maker == reader_makers.end())
        throw std::invalid_argument("there is no reader called " + corpus.filename().string());
    with_threads(1, [&] { chosen = maker->second(); });
    for (std::size_t index = 0; index < chosen.seeds.size(); ++index)
        formats::write_file(corpus / ("seed-" + std::to_string(index)), chosen.seeds[index]);
    std::signal(SIGPROF, [](int) { std::abort(); });
    end_of_search = std::clock() + std::stol(environment("SIM_FUZZ_SECONDS")) * CLOCKS_PER_SEC;
}

/// 0 is never.
void abort_after(int seconds) {
    const itimerval timer{.it_value = {.tv_sec = seconds}};
    setitimer(ITIMER_PROF, &timer, nullptr);
}

void read_one(std::string_view input) {
    if (std::clock() > end_of_search) std::raise(SIGUSR1);  // libFuzzer prints its figures and ends
    if (input.size() < chosen.header_size) return;
    abort_after(longest_read_seconds);
    try {
        with_threads(1, [&] { chosen.read(input); });
    } catch (const InputError&) {
        // The right answer to most inputs.
    }
    abort_after(0);
}

}  // namespace
}  // namespace sim::test

extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*words*/) {
    sim::test::start();
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    sim::test::read_one({data, size});
    return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t most,
                                               unsigned seed) {
    const std::size_t start = std::min(sim::test::chosen.header_size, size);
    const std::optional<std::string> text = sim::test::mutated({data + start, size - start}, seed);
    if (!text || start + text->size() > most) return LLVMFuzzerMutate(data, size, most);
    return start + text->copy(data + start, text->size());
}
