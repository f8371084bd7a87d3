"""The histogram grower on partitions of rows, which send nothing but sums to a leader."""
