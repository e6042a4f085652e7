//! Text that differentiated values were written into.

use crate::assert_refused;
use differentiate::prelude::*;
use std::fmt::Write;

#[differentiate]
fn show(x: f64) -> String {
    format!("{x}")
}

#[differentiate]
fn append(out: &mut String, x: f64) {
    write!(out, "{x}").unwrap();
}

#[differentiate]
fn read(text: &str) -> f64 {
    text.parse().unwrap()
}

const EXPECTED: [&str; 2] = ["#[differentiate]", "through text"];

#[test]
fn floats_are_not_read_from_the_text_of_a_callee() {
    #[differentiate]
    fn parsed(x: f64) -> f64 {
        x * show(x).parse::<f64>().unwrap()
    }

    #[differentiate]
    fn by_a_helper(x: f64) -> f64 {
        x * read(&show(x))
    }

    #[differentiate]
    fn from_a_buffer(x: f64) -> f64 {
        let mut text = String::new();
        append(&mut text, x);
        x * read(&text)
    }
    assert_refused(|| parsed::grad(3.0), &EXPECTED);
    assert_refused(|| by_a_helper::grad(3.0), &EXPECTED);
    assert_refused(|| by_a_helper::jvp(3.0, 1.0), &EXPECTED);
    assert_refused(|| from_a_buffer::grad(3.0), &EXPECTED);
}

#[test]
fn floats_are_not_read_from_a_list_of_texts() {
    #[differentiate]
    fn first(x: &[f64]) -> f64 {
        let texts = [show(x[0]), show(x[0])];
        x[0] * read(&texts[0])
    }
    assert_refused(|| first::grad(&[3.0]), &EXPECTED);
}

#[test]
fn floats_are_not_read_from_a_part_of_temporary_text() {
    #[differentiate]
    fn last(x: f64) -> f64 {
        x * format!("x={x}")
            .trim_start_matches("x=")
            .parse::<f64>()
            .unwrap()
    }
    assert_refused(|| last::grad(3.0), &EXPECTED);
}

#[test]
fn messages_may_show_differentiated_values() {
    fn report(_: &str) {}

    fn width(text: &str) -> usize {
        text.len()
    }

    fn fail<T>(message: String) -> Result<T, String> {
        Err(message)
    }

    fn fatal(message: &str) -> ! {
        panic!("{message}")
    }

    #[differentiate]
    fn root(x: f64) -> Result<f64, String> {
        if x < 0.0 {
            return fail(format!("{x} is negative"));
        }
        let factor = [2.0_f64].first().ok_or(format!("none for {x}"))?;
        match x < 1e9 {
            true => Ok(factor * x.sqrt()),
            false => Err(format!("{x} is too large")),
        }
    }

    #[differentiate]
    #[allow(
        clippy::expect_fun_call,
        reason = "the eager message is what is tested"
    )]
    fn chatty(x: f64) -> f64 {
        let text = format!("{x:.1}");
        report(&text);
        report(&show(x));
        let shown: f64 = text.parse().unwrap();
        assert!((shown - x).abs() < 0.1, "{text} is not {x}");
        if x.is_nan() {
            fatal(&text);
        }
        let digits = width(&text) as f64;
        let whole: i32 = format!("{x:.0}").parse().unwrap();
        let constant: f64 = format!("{}", detach(x)).parse().unwrap();
        let text = "0.5";
        root(x).expect(&format!("no root of {x}"))
            + x * (digits + f64::from(whole) + constant + read(text))
    }
    assert_eq!(chatty::grad(4.0), 0.5 + 3.0 + 4.0 + 4.0 + 0.5);
}
