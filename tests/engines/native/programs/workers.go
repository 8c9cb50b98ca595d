// Prints the sum of i*i for i below argv[1], from goroutines that the scheduler must preempt, with
// garbage to collect, timers and a recovered fault.
package main

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"sync/atomic"
	"time"
)

func survivesFault() (survived bool) {
	defer func() { survived = recover() != nil }()
	var nowhere *int
	return *nowhere == 0
}

func main() {
	const workers = 8
	count, _ := strconv.Atoi(os.Args[1])
	started := time.Now()
	var stop int32
	go func() {
		for atomic.LoadInt32(&stop) == 0 {
		}
	}()
	sums := make(chan int64)
	for first := 0; first < workers; first++ {
		go func(first int) {
			var squares []int64
			for i := first; i < count; i += workers {
				squares = append(squares, int64(i)*int64(i))
			}
			runtime.GC()
			sum := int64(0)
			for _, square := range squares {
				sum += square
			}
			sums <- sum
		}(first)
	}
	total := int64(0)
	for done := 0; done < workers; done++ {
		total += <-sums
	}
	atomic.StoreInt32(&stop, 1)
	time.Sleep(time.Millisecond)
	fmt.Println(total, survivesFault() && time.Since(started) >= time.Millisecond)
}
