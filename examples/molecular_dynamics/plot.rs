//! Draws the energy over time. In SVG the viewer supplies the fonts.

use std::ops::Range;

use cudarun_examples::Outcome;
use plotters::coord::Shift;
use plotters::prelude::*;

use crate::fluid::Energy;

/// A long run is thinned out to about so many.
const MOST_POINTS: usize = 1000;
const ORANGE: RGBColor = RGBColor(213, 94, 0);
const SEA: RGBColor = RGBColor(0, 114, 178);

/// Its name, its colour, and its height for an energy.
type Curve<'a> = (&'a str, RGBColor, &'a dyn Fn(Energy) -> f64);

/// `history` has steps with their energies, and starts at step 0.
pub fn draw(title: &str, history: &[(u32, Energy)]) -> Outcome<String> {
    let mut svg = String::new();
    {
        let page = SVGBackend::with_string(&mut svg, (800, 560)).into_drawing_area();
        page.fill(&WHITE)?;
        let (upper, lower) = page.titled(title, ("sans-serif", 22))?.split_vertically(330);
        let curves: [Curve; 3] = [
            ("kinetic", ORANGE, &|energy| energy.kinetic),
            ("total", BLACK, &Energy::total),
            ("potential", SEA, &|energy| energy.potential),
        ];
        panel(&upper, "energy per particle", history, &curves)?;
        let change = |energy: Energy| energy.total() - history[0].1.total();
        panel(&lower, "change in the total", history, &[("change", BLACK, &change)])?;
        page.present()?;
    }
    Ok(svg)
}

fn panel(
    area: &DrawingArea<SVGBackend, Shift>,
    label: &str,
    history: &[(u32, Energy)],
    curves: &[Curve],
) -> Outcome {
    let heights = history.iter().flat_map(|&(_, energy)| curves.iter().map(move |it| it.2(energy)));
    let mut chart = ChartBuilder::on(area)
        .margin(8)
        .margin_right(30)
        .x_label_area_size(40)
        .y_label_area_size(90)
        .build_cartesian_2d(0..u64::from(history[history.len() - 1].0), span(heights))?;
    chart
        .configure_mesh()
        .max_light_lines(1)
        .light_line_style(TRANSPARENT)
        .bold_line_style(BLACK.mix(0.1))
        .y_labels(8)
        .y_label_formatter(&|&height| format!("{}", (height * 1e9).round() / 1e9 + 0.0))
        .label_style(("sans-serif", 16))
        .x_desc("step")
        .y_desc(label)
        .draw()?;
    for &(name, colour, height) in curves {
        let (line, stride) = (colour.stroke_width(2), history.len().div_ceil(MOST_POINTS));
        let points =
            history.iter().step_by(stride).map(|&(step, energy)| (u64::from(step), height(energy)));
        chart
            .draw_series(LineSeries::new(points, line))?
            .label(name)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], line));
    }
    if curves.len() > 1 {
        let mut legend = chart.configure_series_labels();
        legend.label_font(("sans-serif", 16)).background_style(WHITE.mix(0.8)).draw()?;
    }
    Ok(())
}

/// A range with some room around all of `heights`, even if they are equal.
fn span(heights: impl Iterator<Item = f64> + Clone) -> Range<f64> {
    let (low, high) = (heights.clone().fold(f64::MAX, f64::min), heights.fold(f64::MIN, f64::max));
    let room = (0.08 * (high - low)).max(1e-6);
    low - room..high + room
}
