# The benchmarks. They run on the ordinary build; run.py describes the settings.

BENCH_BUILD := $(BUILD)/tests/bench

.PHONY: bench

$(BENCH_BUILD)/meter: $(BENCH_BUILD)/meter.o
	$(LINK) -o $@ $^

$(BENCH_BUILD)/pair: $(BENCH_BUILD)/pair.o $(BUILD)/libspecdrift.a
	$(LINK) -o $@ $^ $(LIBRARY_LIBS)

bench: $(BUILD)/specdrift $(BENCH_BUILD)/meter $(BENCH_BUILD)/pair ## Measure against peers (BENCH=row,row BENCH_SCALE=0.1 KEEP=1)
	@SPECDRIFT_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests/cluster:tests/support python3 tests/bench/run.py
