//! Markdown tables that are printed a row at a time.

const NAME_WIDTH: usize = 24;
const NARROWEST: usize = 7;

pub struct Table<const N: usize> {
    widths: [usize; N],
}

impl<const N: usize> Table<N> {
    pub fn begin(title: &str, headings: [&str; N]) -> Self {
        let widths = headings.map(|heading| heading.chars().count().max(NARROWEST));
        let table = Self { widths };
        println!();
        table.row(title, headings.map(String::from));
        table.row(
            &"-".repeat(NAME_WIDTH),
            widths.map(|width| "-".repeat(width - 1) + ":"),
        );
        table
    }

    pub fn row(&self, name: &str, cells: [String; N]) {
        print!("| {name:<NAME_WIDTH$} |");
        for (cell, width) in cells.iter().zip(self.widths) {
            print!(" {cell:>width$} |");
        }
        println!();
    }
}

/// At least three significant digits.
pub fn figure(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 5.0) as usize;
    if value == 0.0 {
        "0".into()
    } else {
        format!("{value:.decimals$}")
    }
}

pub fn milliseconds(seconds: f64) -> String {
    figure(1e3 * seconds)
}

pub fn kibibytes(bytes: usize) -> String {
    bytes.div_ceil(1024).to_string()
}
