use differentiate::prelude::*;

#[derive(Differentiable)]
pub struct Body { pub pos: f64, pub vel: f64 }
#[differentiate]
impl Body {
    pub fn advance(&mut self) -> f64 { self.pos += self.vel; self.pos }
}
#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut body = Body { pos: x[0], vel: x[2] };
    body.pos.hypot(body.advance())
}

fn main() {}
