use differentiate::prelude::*;

#[derive(Differentiable)]
struct Total(f64);

#[differentiate]
impl Total {
    fn get(&mut self, y: f64) -> f64 {
        self.0 += y;
        self.0
    }
}

#[differentiate]
fn visit(total: &mut Total, visitor: impl Fn(&mut Total) -> f64) -> f64 {
    visitor(total)
}

#[differentiate]
fn written_in_a_condition(x: f64) -> f64 {
    let mut total = Total(x);
    visit(&mut total, |it| if it.get(x) > 0.0 { x } else { 0.0 }) * total.0
}

fn main() {}
