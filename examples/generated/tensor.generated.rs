fn __reverse(w: &Tensor<f32>, x: &Tensor<f32>, __call: Call) -> (f32, Pullback) {
    let __depth = Call::depth(&__call);

    // Forward sweep
    let (matmul_1, pullback_matmul_1) = x.__reverse_matmul(w, __depth.call());
    let (hidden, pullback_hidden) = matmul_1.__reverse_tanh(__depth.call());
    let (result, pullback_result) = hidden.__reverse_mean(__depth.call());

    // Backward sweep
    let __pullback = Pullback::new(
        __ports,
        move |d_result: f32, (d_w, _), _| {
            let mut d_matmul_1 = Shadow::zero();
            let mut d_hidden = Shadow::zero();
            // 7: hidden.mean()
            pullback_result.back(d_result, (&mut d_hidden,));
            // 6: let hidden = x.matmul(w).tanh();
            pullback_hidden.back(d_hidden, (&mut d_matmul_1,));
            pullback_matmul_1.back(d_matmul_1, (nothing(), &mut *d_w));
        },
    );
    (result, __pullback.erased())
}
