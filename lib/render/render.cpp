#include "render/render.hpp"

#include <algorithm>

#include "formats/core/errors.hpp"
#include "formats/images/png.hpp"
#include "recording/output.hpp"
#include "render/page.hpp"
#include "render/pictures.hpp"
#include "render/slides.hpp"
#include "render/stage/frame_selection.hpp"
#include "render/studies.hpp"
#include "render/sweep_sheet.hpp"

namespace sim::render {
namespace {

constexpr int usual_panels = 6;

/// The folder's own name; a page holds no path.
std::string title_of(const std::filesystem::path& folder) {
    return std::filesystem::weakly_canonical(folder).filename().string();
}

std::vector<int> frames_of_png(const FrameSelection& selection, const RenderOptions& options) {
    return options.at ? std::vector{selection.frame_at(*options.at)}
                      : spread(selection.frames, options.panels.value_or(usual_panels));
}

std::vector<Panel> panels_of_png(const FrameSelection& selection, const RenderOptions& options) {
    std::vector<Panel> panels;
    for (const int frame : frames_of_png(selection, options)) panels.push_back(timed_panel(selection, frame));
    return panels;
}

std::string draw_png(const Stage& stage, const FrameSelection& selection) {
    const RenderOptions& options = stage.options();
    return formats::format_png(options.overlay
                                   ? draw_overlay(stage, selection, frames_of_png(selection, options))
                                   : draw_sheet(stage, panels_of_png(selection, options)));
}

void render_images(const FrameSelection& selection, const std::filesystem::path& out, const std::string& kind,
                   const RenderOptions& options, Notify notify) {
    const Slides slides(selection, options);
    const PictureSize size = kind == ".gif" ? slides.size_for(film_size.width) : slides.full_size();
    const auto draw = [&](int frame) { return slides.draw(timed_panel(selection, frame), size); };
    if (kind == ".png" && numbered_name(out, 0)) return write_series(draw, selection, out, notify);
    write_output(out,
                 kind == ".png"   ? formats::format_png(slides.draw_sheet(panels_of_png(selection, options)))
                 : kind == ".gif" ? draw_film(draw, selection, options.speed, notify)
                                  : make_slides_page(selection, options,
                                                     title_of(selection.recording->folder().root()), notify));
}

void render_run(const std::filesystem::path& folder, const std::filesystem::path& out,
                const std::string& kind, const RenderOptions& options, Notify notify) {
    const bool series = kind == ".png" && numbered_name(out, 0);
    if ((kind != ".png" || series) && (options.at || options.panels || options.overlay))
        throw InputError(
            "--at, --panels and --overlay are for a single PNG; choose the frames with --from and --to");
    if (kind == ".html" && options.size)
        throw InputError("--size is for pictures; the page of a run fits the browser's window");
    const Recording recording(folder);
    recording.notify_unless_complete(notify);
    const FrameSelection selection(recording, options);
    if (shows_images(selection)) return render_images(selection, out, kind, options, notify);
    for (const RecordedObject& object : recording.objects()) {
        if (object.presentation.has_image && std::ranges::count(options.hidden, object.name) == 0)
            notify("the images of \"" + object.name +
                   "\" are left out; --hide the objects with meshes to see them");
    }
    for (const RecordedObject* object : selection.objects) {
        if (object->presentation.form == Form::shallows && !object->has_bed())
            notify('"' + object->name +
                   "\" is drawn as one surface; for land and water, run the scene with --formats obj,csv");
    }
    const Stage stage({&selection, 1}, options);
    for (const std::string& name : stage.glazed())
        notify('"' + name + "\" would hide the motion, so it is drawn as glass");
    if (series) return write_series(stage, selection, out, notify);
    write_output(out, kind == ".png"   ? draw_png(stage, selection)
                      : kind == ".gif" ? draw_film(stage, selection, notify)
                                       : make_run_page(stage, selection, title_of(folder), notify));
}

void render_sweep(const formats::SweepFolder& folder, const std::filesystem::path& out,
                  const std::string& kind, const RenderOptions& options, Notify notify) {
    if (kind == ".gif" || numbered_name(out, 0) || options.overlay)
        throw InputError("a sweep gives one .png or .html; for a film or an overlay, name one run, such as " +
                         folder.run(0).root().string());
    write_output(out, kind == ".png" ? formats::format_png(draw_sweep_sheet(folder, options, notify))
                                     : make_sweep_page(folder, options, title_of(folder.root()), notify));
}

/// Refuses the flags that the study has no use for.
formats::Image draw_study(const std::filesystem::path& folder, const RenderOptions& options, Notify notify) {
    const bool has_camera = options.azimuth || options.elevation || options.field_of_view ||
                            options.look_at || options.zoom != 1 || options.storeys || options.level;
    if (options.at || options.panels || options.overlay || options.trail != RenderOptions{}.trail)
        throw InputError(
            "--show draws no frames, so it does not go with --at, --panels, --overlay or --trail");
    if (options.study != Study::paths && (options.color || options.from != 0 || options.to))
        throw InputError("--color, --from and --to go with --show paths only");
    if (options.study == Study::people_left) {
        if (has_camera)
            throw InputError(
                "--show people_left draws a chart, which takes no flag for the camera or the storeys");
        std::optional<formats::Image> chart = draw_people_left(folder, options, notify);
        if (!chart) throw InputError("--show: the run has no crowd");
        return std::move(*chart);
    }
    if (const formats::SweepFolder sweep(folder); sweep.exists())
        throw InputError("--show: a sweep has only people_left; for a plan, name one run, such as " +
                         sweep.run(0).root().string());
    const Recording recording(folder);
    recording.notify_unless_complete(notify);
    return draw_plan_study(recording, options, notify);
}

}  // namespace

void render_folder(const std::filesystem::path& folder, const std::filesystem::path& out,
                   const RenderOptions& options, Notify notify) {
    const std::string kind = kind_of_output(out, {".png", ".gif", ".html"});
    require_outside_runs(out);
    require_no_sources(folder, {&out, 1});
    const bool shows_density = options.study == Study::density || options.study == Study::max_density;
    if (options.color_range && !options.color && !shows_density)
        throw InputError("--color-range needs --color");
    if (options.study && (kind != ".png" || numbered_name(out, 0)))
        throw InputError("--show draws a single .png");
    if (options.speed != RenderOptions{}.speed && kind == ".png")
        throw InputError("--speed is for a .gif or an .html; a series has a picture for every frame");
    if (options.megabytes && kind != ".html")
        throw InputError("--max-mb is for an .html; a picture gets smaller with --size");
    if (options.at && options.panels && !formats::SweepFolder(folder).exists())
        throw InputError("--at draws one frame, so it does not go with --panels");
    if (options.study) return write_output(out, formats::format_png(draw_study(folder, options, notify)));
    if (const formats::SweepFolder sweep(folder); sweep.exists())
        return render_sweep(sweep, out, kind, options, notify);
    render_run(folder, out, kind, options, notify);
}

}  // namespace sim::render
