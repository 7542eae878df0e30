"""The wave tank: p_tt = ρ c² ∇·(∇p / ρ) + c² s(t) δ(x − x₀), by leapfrog on a grid."""
