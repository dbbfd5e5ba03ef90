// Command ansdb-hook is "ansdb hook", with the same flags, and quicker to start. It hands the
// payload to the store's background owner and prints the reply. Where there is no owner it runs
// "ansdb hook", which starts one.
package main

import "github.com/ansdb/ansdb/internal/live/relay"

func main() { relay.Main() }
