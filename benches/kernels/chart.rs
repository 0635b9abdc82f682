//! The speed-ups over the peers, as bars on a logarithmic axis.

use crate::report::{Target, rounded};

const ROW: usize = 20;
const TOP: usize = 50;
/// Where a speed-up of one is, and how far on each tenfold one.
const LEVEL: f64 = 330.0;
const DECADE: f64 = 150.0;

fn x_of(speed_up: f64) -> f64 {
    LEVEL + DECADE * speed_up.log10()
}

pub fn draw(targets: &[Target]) -> String {
    let bottom = TOP + ROW * targets.len();
    let mut svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="860" height="{}" font-family="sans-serif" font-size="12">
<rect width="100%" height="100%" fill="white"/>
<text x="10" y="20" font-size="14">How many times as fast asc-vf is, on one thread. Black marks are targets; orange bars miss theirs.</text>
"#,
        bottom + 10
    );
    for tick in [0.5, 1.0, 2.0, 5.0, 10.0, 100.0, 1000.0] {
        let x = x_of(tick);
        svg += &format!(
            "<path d=\"M{x:.0} {TOP}V{bottom}\" stroke=\"#ddd\"/><text x=\"{x:.0}\" y=\"{}\" text-anchor=\"middle\">{tick}</text>\n",
            TOP - 6
        );
    }
    for (row, target) in targets.iter().enumerate() {
        let (y, end, wanted) = (
            TOP + ROW * row + 3,
            x_of(target.measured),
            x_of(target.wanted),
        );
        let colour = if target.measured >= target.wanted {
            "#4682b4"
        } else {
            "#e08a2e"
        };
        svg += &format!(
            "<text x=\"10\" y=\"{text}\">{} against {}</text>\
             <rect x=\"{:.0}\" y=\"{y}\" width=\"{:.0}\" height=\"14\" fill=\"{colour}\"/>\
             <path d=\"M{wanted:.0} {y}v14\" stroke=\"black\" stroke-width=\"2\"/>\
             <text x=\"{:.0}\" y=\"{text}\">{}</text>\n",
            target.workload,
            target.peer,
            end.min(LEVEL),
            (end - LEVEL).abs(),
            end.max(LEVEL).max(wanted) + 6.0,
            rounded(target.measured),
            text = y + 11,
        );
    }
    svg + "</svg>\n"
}
