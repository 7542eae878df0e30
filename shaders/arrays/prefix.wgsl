// Sums across the lanes of a workgroup, with two barriers: a few lanes each add up one row of
// lanes, then every lane adds the rows before its own. The including shader defines `add`.

const ROW = 16u;
const ROWS = LANES / ROW;

var<workgroup> lane_sums: array<u32, LANES>;
var<workgroup> row_sums: array<u32, ROWS>;

struct Prefix {
    before: u32,  // the sum over the lower lanes
    total: u32,   // the sum over all lanes
}

// Every lane must call this, and pass a barrier before calling it again.
fn prefix_sum(lane: u32, value: u32) -> Prefix {
    lane_sums[lane] = value;
    workgroupBarrier();
    if lane < ROWS {
        var sum = 0u;
        for (var i = lane * ROW; i < (lane + 1u) * ROW; i++) {
            let next = add(sum, lane_sums[i]);
            lane_sums[i] = sum;
            sum = next;
        }
        row_sums[lane] = sum;
    }
    workgroupBarrier();
    var sums = Prefix(0u, 0u);
    for (var row = 0u; row < ROWS; row++) {
        sums.before = select(sums.before, sums.total, row == lane / ROW);
        sums.total = add(sums.total, row_sums[row]);
    }
    return Prefix(add(sums.before, lane_sums[lane]), sums.total);
}
