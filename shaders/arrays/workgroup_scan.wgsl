// An exclusive prefix sum across the lanes of a workgroup, with two barriers. A few lanes each scan
// one row of lanes, and then every lane adds the rows before its own.
//
// The including shader defines `add`.

const ROW_LANES = 16u;
const ROWS = LANES / ROW_LANES;

var<workgroup> lane_sums: array<u32, LANES>;
var<workgroup> row_sums: array<u32, ROWS>;

struct LaneScan {
    before: u32,  // the sum over the lower lanes
    total: u32,   // the sum over all lanes
}

// Scans one value from each lane. Every lane must call it, and pass a barrier before the next call.
fn workgroup_scan(lane: u32, value: u32) -> LaneScan {
    lane_sums[lane] = value;
    workgroupBarrier();
    if lane < ROWS {
        var sum = 0u;
        for (var i = lane * ROW_LANES; i < (lane + 1u) * ROW_LANES; i++) {
            let next = add(sum, lane_sums[i]);
            lane_sums[i] = sum;
            sum = next;
        }
        row_sums[lane] = sum;
    }
    workgroupBarrier();
    var sums = LaneScan(0u, 0u);
    for (var row = 0u; row < ROWS; row++) {
        sums.before = select(sums.before, sums.total, row == lane / ROW_LANES);
        sums.total = add(sums.total, row_sums[row]);
    }
    return LaneScan(add(sums.before, lane_sums[lane]), sums.total);
}
