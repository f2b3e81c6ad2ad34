<platform version="4.1">
  <zone id="world" routing="Full">
    <cluster id="tree" prefix="gpu-" radical="0-7" suffix="" speed="1Gf" bw="25GB/s" lat="1us"
             topology="FAT_TREE" topo_parameters="2;4,2;1,2;1,1"/>
  </zone>
</platform>
