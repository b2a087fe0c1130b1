needsUpdating: false
verdict: blocked
