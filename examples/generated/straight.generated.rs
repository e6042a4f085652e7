fn __reverse(w: f64, x: f64, __call: Call) -> (f64, Pullback) {
    // Forward sweep
    let phase = w * x + 0.5;
    let sin_phase = phase.sin();
    let (slope_sin_phase,) = rules::sin(phase, sin_phase);
    let result: f64 = w * sin_phase;

    // Backward sweep
    let __pullback = Pullback::new(
        __ports,
        move |d_result: f64, (d_w, d_x), _| {
            // 7: w * phase.sin()
            *d_w += chain(d_result, sin_phase);
            let d_phase = chain(chain(d_result, w), slope_sin_phase);
            // 6: let phase = w * x + 0.5;
            *d_w += chain(d_phase, x);
            *d_x += chain(d_phase, w);
        },
    );
    (result, __pullback)
}
