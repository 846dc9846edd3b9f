# Writes the benchmark's input into the current folder.
#
#   -v orders=N      how many orders
#   -v items=N       how many items each has
#   -v partitions=N  Canal messages of one row each go to p0, p1, ...
#   -v bulk_rows=N   if set, the same orders also go to bulk-0, bulk-1, ... as bulk requests

function publish(partition, table, types, row) {
    printf "{\"database\":\"shop\",\"table\":\"%s\",\"isDdl\":false,\"type\":\"INSERT\"," \
           "\"pkNames\":[\"id\"],\"mysqlType\":{%s},\"data\":[{%s}]}\n", table, types, row \
           > ("p" partition)
    return offsets[partition]++
}

# `quote` goes around numbers, and `gap` between a date and its time.
function order(id, quote, gap) {
    return sprintf("\"id\":%s%d%s,\"order_no\":\"N%015d\",\"user_id\":%s%d%s,\"cents\":%s%d%s," \
                   "\"status\":\"%s\",\"created_at\":\"2024-01-%02d%s%02d:%02d:%02d\"," \
                   "\"address\":\"%d Harbour Road, flat %d\"",
                   quote, id, quote, id, quote, id * 31 % 50000, quote,
                   quote, id * 7919 % 100000, quote, states[id % 4 + 1],
                   int(id / 86400) % 28 + 1, gap, int(id / 3600) % 24, int(id / 60) % 60, id % 60,
                   id % 997, id % 89)
}

# A stamp's first number is a hash that differs from job to job.
function add_to_bulk(id, partition, offset,    file) {
    file = "bulk-" int((id - 1) / bulk_rows)
    printf "{\"index\":{\"_id\":\"%d\",\"version\":%.0f,\"version_type\":\"external\"}}\n" \
           "{%s,\"_penstock\":\"%s\"}\n", id, first_version + offset, order(id, "", "T"),
           "1234567890123456789" partition "@" offset > file
    if (id % bulk_rows == 0)
        close(file)
}

BEGIN {
    first_version = 2 ^ 48 + 2
    split("new paid sent returned", states)
    order_types = "\"id\":\"bigint\",\"order_no\":\"varchar(32)\",\"user_id\":\"bigint\"," \
                  "\"cents\":\"bigint\",\"status\":\"varchar(16)\",\"created_at\":\"datetime\"," \
                  "\"address\":\"varchar(200)\""
    item_types = "\"id\":\"bigint\",\"order_id\":\"bigint\",\"sku\":\"varchar(16)\",\"count\":\"int\""

    for (id = 1; id <= orders; id++) {
        offset = publish(id % partitions, "orders", order_types, order(id, "\"", " "))
        if (bulk_rows)
            add_to_bulk(id, id % partitions, offset)
        # Hashed by their own key, so an order's items are on other partitions than the order.
        for (item = id * items; item < (id + 1) * items; item++)
            publish(item % partitions, "items", item_types,
                    sprintf("\"id\":\"%d\",\"order_id\":\"%d\",\"sku\":\"S%05d\",\"count\":\"%d\"",
                            item, id, item % 20000, item % 5 + 1))
    }
}
