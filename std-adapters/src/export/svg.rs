//! A top-down plot of the trails, of a bounded size however long the stream is.

use std::fmt::Write as _;
use std::io::{self, Write};

use super::moment::Moment;
use super::palette::COLOURS;
use crate::info::members::{Identity, Move};
use crate::text::escaped;

const MAX_TRAILS: usize = 1000;
/// Over all trails. At 12 bytes each, the file stays near a megabyte.
const MAX_POINTS: usize = 80_000;
/// Each has a colour. All further trails are grey.
const LEGEND_ROWS: usize = COLOURS.len();
const LABEL_LEN: usize = 26;

const SIDE: f64 = 800.0;
const MARGIN: f64 = 40.0;
const LEGEND_WIDTH: f64 = 230.0;
const ROW: f64 = 20.0;
const GREY: u32 = 0xadb5bd;
const ARROW_LEN: f64 = 36.0;
/// Up to this many trails have their names beside them.
const LABELLED: usize = 40;

/// Unreal's Y, which is to the right, and its X, which is up the page. In metres.
type Point = [f64; 2];

struct Trail {
    label: String,
    /// Every `stride`-th sample, and whether the line breaks before it.
    points: Vec<(Point, bool)>,
    stride: u64,
    samples: u64,
    last: Point,
    /// The actor has been unknown since the last point kept, so it may have jumped.
    is_broken: bool,
    /// The source has had a blackout since the last sample.
    is_interrupted: bool,
}

impl Trail {
    fn thin(&mut self) {
        let halves = self.points.chunks(2).scan(false, |carried, pair| {
            let breaks = std::mem::replace(carried, pair.get(1).is_some_and(|(_, breaks)| *breaks));
            Some((pair[0].0, breaks || pair[0].1))
        });
        (self.points, self.stride) = (halves.collect(), self.stride * 2);
    }
}

fn label(who: &Identity) -> String {
    who.label().chars().take(LABEL_LEN + 1).collect()
}

pub(super) struct Svg<W> {
    out: W,
    trails: Vec<Trail>,
    points: usize,
    is_crowded: bool,
    seconds: Option<(f64, f64)>,
}

impl<W: Write> Svg<W> {
    pub(super) fn new(out: W) -> Self {
        Self { out, trails: Vec::new(), points: 0, is_crowded: false, seconds: None }
    }

    pub(super) fn add(&mut self, moment: &Moment, identities: &[Identity]) {
        if moment.follows_blackout {
            self.trails.iter_mut().for_each(|trail| trail.is_interrupted = true);
        }
        let seconds = moment.time.as_secs_f64();
        self.seconds = Some((self.seconds.map_or(seconds, |(from, _)| from), seconds));
        for sample in &moment.samples {
            self.add_sample(sample, &identities[sample.member]);
        }
        for &member in &moment.named {
            if let Some(trail) = self.trails.get_mut(member) {
                trail.label = label(&identities[member]);
            }
        }
    }

    fn add_sample(&mut self, sample: &Move, who: &Identity) {
        let [x, y, _] = sample.pose.location;
        let point = [y / 100.0, x / 100.0];
        if sample.member == self.trails.len() && sample.member < MAX_TRAILS {
            self.trails.push(Trail {
                label: label(who),
                points: Vec::new(),
                stride: 1,
                samples: 0,
                last: point,
                is_broken: true,
                is_interrupted: false,
            });
        }
        let Some(trail) = self.trails.get_mut(sample.member) else { return self.is_crowded = true };
        trail.is_broken |= std::mem::take(&mut trail.is_interrupted) || !sample.has_travelled;
        if trail.samples.is_multiple_of(trail.stride) {
            trail.points.push((point, std::mem::take(&mut trail.is_broken)));
            self.points += 1;
        }
        (trail.last, trail.samples) = (point, trail.samples + 1);
        if self.points > MAX_POINTS {
            let fair_share = MAX_POINTS / self.trails.len() / 2;
            self.trails
                .iter_mut()
                .filter(|trail| trail.points.len() > fair_share)
                .for_each(Trail::thin);
            self.points = self.trails.iter().map(|trail| trail.points.len()).sum();
        }
    }

    pub(super) fn finish(mut self) -> io::Result<()> {
        let mut svg = String::new();
        self.draw(&mut svg).map_err(io::Error::other)?;
        self.out.write_all(svg.as_bytes())?;
        self.out.flush()
    }

    fn draw(&self, svg: &mut String) -> std::fmt::Result {
        let all = || {
            self.trails
                .iter()
                .flat_map(|trail| trail.points.iter().map(|(point, _)| *point).chain([trail.last]))
        };
        let [(left, right), (bottom, top)] = [0, 1].map(|axis| {
            let along = || all().map(|point| point[axis]);
            (along().reduce(f64::min).unwrap_or(0.0), along().reduce(f64::max).unwrap_or(0.0))
        });
        let span = (right - left).max(top - bottom).max(1.0);
        let [width, height] =
            [right - left, top - bottom].map(|metres| (metres / span * SIDE).max(SIDE / 2.0));
        let pixel = |[x, y]: Point| {
            let across = (x - left.midpoint(right)) / span * SIDE;
            (
                MARGIN + width / 2.0 + across,
                MARGIN + height / 2.0 - (y - bottom.midpoint(top)) / span * SIDE,
            )
        };
        let (legend, page_height) =
            (width + 2.0 * MARGIN, height.max(ROW * (LEGEND_ROWS + 2) as f64) + 3.0 * MARGIN);
        let page_width = legend + LEGEND_WIDTH;
        writeln!(
            svg,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{page_width:.0}" height="{page_height:.0}" viewBox="0 0 {page_width:.0} {page_height:.0}" font-family="sans-serif" font-size="13">"#
        )?;
        writeln!(svg, r#"<rect width="100%" height="100%" fill="white"/>"#)?;

        draw_axes(
            svg,
            pixel([0.0; 2]),
            (width, height),
            [left.midpoint(right), bottom.midpoint(top)],
        )?;

        let grey_stroke = if self.trails.len() > LABELLED { 0.5 } else { 1.6 };
        for (place, trail) in self.trails.iter().enumerate().rev() {
            let (colour, stroke) =
                COLOURS.get(place).map_or((GREY, grey_stroke), |colour| (*colour, 1.6));
            let radius = 2.0 * stroke;
            write!(
                svg,
                r##"<path fill="none" stroke="#{colour:06x}" stroke-width="{stroke}" d=""##
            )?;
            for &(point, breaks) in trail.points.iter().chain([&(trail.last, trail.is_broken)]) {
                let (x, y) = pixel(point);
                write!(svg, "{}{x:.1} {y:.1}", if breaks { 'M' } else { 'L' })?;
            }
            let (x, y) = pixel(trail.last);
            writeln!(
                svg,
                r##""/><circle cx="{x:.1}" cy="{y:.1}" r="{radius}" fill="#{colour:06x}"><title>{}</title></circle>"##,
                xml(&trail.label)
            )?;
            if self.trails.len() <= LABELLED {
                writeln!(
                    svg,
                    r##"<text x="{x:.0}" y="{:.0}" font-size="10" text-anchor="middle" fill="#555">{}</text>"##,
                    y - 7.0,
                    xml(&trail.label)
                )?;
            }
        }
        self.draw_legend(svg, legend)?;
        self.draw_scale(svg, span, page_height - MARGIN)?;
        writeln!(svg, "</svg>")
    }

    fn draw_legend(&self, svg: &mut String, x: f64) -> std::fmt::Result {
        let mut y = MARGIN;
        for (trail, colour) in self.trails.iter().zip(COLOURS) {
            writeln!(
                svg,
                r##"<circle cx="{x:.0}" cy="{:.0}" r="5" fill="#{colour:06x}"/><text x="{:.0}" y="{y:.0}">{}</text>"##,
                y - 4.0,
                x + 12.0,
                xml(&trail.label)
            )?;
            y += ROW;
        }
        let more = (self.trails.len() > LEGEND_ROWS)
            .then(|| format!("and {} more, in grey", self.trails.len() - LEGEND_ROWS));
        for line in more
            .into_iter()
            .chain(self.is_crowded.then(|| format!("only the first {MAX_TRAILS} are drawn")))
        {
            writeln!(svg, r#"<text x="{:.0}" y="{y:.0}">{line}</text>"#, x - 5.0)?;
            y += ROW;
        }
        Ok(())
    }

    fn draw_scale(&self, svg: &mut String, span: f64, y: f64) -> std::fmt::Result {
        let power = 10f64.powf((span / 5.0).log10().floor());
        let metres = [5.0, 2.0]
            .map(|step| step * power)
            .into_iter()
            .find(|metres| *metres <= span / 5.0)
            .unwrap_or(power);
        let (len, (from, to)) = (metres / span * SIDE, self.seconds.unwrap_or_default());
        let metres =
            if metres < 1e7 { format!("{}", metres as f32) } else { format!("{metres:.0e}") };
        writeln!(
            svg,
            r#"<path fill="none" stroke="black" d="M{MARGIN} {}v5h{len:.1}v-5"/>"#,
            y - 10.0
        )?;
        writeln!(
            svg,
            r#"<text x="{:.0}" y="{:.0}">{metres} m</text>"#,
            MARGIN + len + 8.0,
            y - 3.0
        )?;
        writeln!(
            svg,
            r##"<text x="{MARGIN}" y="{:.0}" fill="#555">From above: X is up and Y is right. {from:.1} s to {to:.1} s. A dot is where a trail ends.</text>"##,
            y + ROW
        )
    }
}

/// Draws the axes through the origin, and an arrow along each. If the origin lies outside the plot,
/// the arrows stand in a corner, and a line says where the plot's `middle` is.
fn draw_axes(
    svg: &mut String,
    origin: (f64, f64),
    (width, height): (f64, f64),
    middle: Point,
) -> std::fmt::Result {
    let (right, bottom) = (width + 1.5 * MARGIN, height + 1.5 * MARGIN);
    let edge = MARGIN / 2.0;
    let [has_x_axis, has_y_axis] =
        [(origin.0, right), (origin.1, bottom)].map(|(at, end)| (edge..=end).contains(&at));
    let lines = [
        (has_x_axis, format!("M{:.1} {edge}V{bottom:.0}", origin.0)),
        (has_y_axis, format!("M{edge} {:.1}H{right:.0}", origin.1)),
    ];
    for (_, line) in lines.iter().filter(|(is_seen, _)| *is_seen) {
        writeln!(svg, r##"<path class="axis" stroke="#ced4da" d="{line}"/>"##)?;
    }
    let ((x, y), caption) = if has_x_axis && has_y_axis {
        (origin, "origin".into())
    } else {
        let [y, x] = middle.map(|metres| metres as f32);
        ((edge, bottom), format!("The origin is outside; the middle is at X {x:.1} m, Y {y:.1} m"))
    };
    let (len, caption_at) = (ARROW_LEN, ARROW_LEN / 2.5);
    writeln!(
        svg,
        r##"<g class="axes" transform="translate({x:.1} {y:.1})" font-size="11" fill="#555"><path fill="none" stroke="black" d="M0 0V-{len}m-3 6l3 -6l3 6M0 0H{len}m-6 -3l6 3l-6 3"/><text x="5" y="-{}">X</text><text x="{}" y="4">Y</text><text y="{caption_at}">{caption}</text></g>"##,
        len - 8.0,
        len + 4.0
    )
}

fn xml(label: &str) -> String {
    let shown: String =
        label.chars().enumerate().map(|(at, c)| if at == LABEL_LEN { '…' } else { c }).collect();
    let entities = [
        ('&', "&amp;"),
        ('<', "&lt;"),
        ('>', "&gt;"),
        ('\u{FFFE}', "\u{FFFD}"),
        ('\u{FFFF}', "\u{FFFD}"),
    ];
    entities.into_iter().fold(escaped(shown), |text, (c, entity)| text.replace(c, entity))
}
