<?xml version='1.0' encoding='utf-8'?>
<model>
  <materials>
    <material id="1">
      <density value="1.1" units="g/cc"/>
      <nuclide name="H2" ao="2"/>
      <nuclide name="O16" ao="1"/>
    </material>
    <material id="2">
      <density value="7.8" units="g/cc"/>
      <nuclide name="Fe56" ao="1"/>
    </material>
  </materials>
  <geometry>
    <cell id="1" material="1" region="-1" universe="1"/>
    <cell id="2" material="2" region="1 -2" universe="1"/>
    <surface id="1" type="sphere" coeffs="0.0 0.0 0.0 10"/>
    <surface id="2" type="sphere" boundary="vacuum" coeffs="0.0 0.0 0.0 20"/>
  </geometry>
  <settings>
    <run_mode>fixed source</run_mode>
    <particles>1000</particles>
    <batches>100</batches>
    <source type="independent" strength="1.0" particle="neutron">
      <space type="point">
        <parameters>0.0 0.0 0.0</parameters>
      </space>
      <energy type="discrete">
        <parameters>14100000.0 1.0</parameters>
      </energy>
    </source>
    <output>
      <summary>false</summary>
      <tallies>false</tallies>
    </output>
  </settings>
  <tallies>
    <filter id="1" type="cell">
      <bins>1 2</bins>
    </filter>
    <filter id="2" type="energyout">
      <bins>1e-05 0.03 0.1 0.625 4.0 100.0 10000.0 100000.0 1000000.0 3000000.0 10000000.0 20000000.0</bins>
    </filter>
    <tally id="1">
      <filters>1 2</filters>
      <scores>elastic (n,2n) (n,n1) (n,nc) (n,na)</scores>
    </tally>
    <tally id="2">
      <filters>2</filters>
      <nuclides>H2 Fe56</nuclides>
      <scores>elastic (n,2n)</scores>
    </tally>
  </tallies>
</model>
