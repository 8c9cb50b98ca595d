# Prints the ten commonest pairs of neighbouring words in the input.
use strict;
use warnings;

my %count;
while (my $line = <>) {
    my @words = $line =~ /(\w+)/g;
    $count{"$words[$_ - 1] $words[$_]"}++ for 1 .. $#words;
}
my @pairs = sort { $count{$b} <=> $count{$a} or $a cmp $b } grep { $count{$_} > 1 } keys %count;
print "$count{$_} $_\n" for splice @pairs, 0, 10;
